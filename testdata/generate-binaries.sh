#!/usr/bin/env bash
# Rebuilds amd/ and nvidia/ from src/. Needs clang-22, lld-22, llvm-22, and CUDA's
# ptxas, fatbinary and nvlink on PATH, and no GPU.
set -euo pipefail
cd "$(dirname "$0")"
here=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r src "$work"
cd "$work"
mkdir amd nvidia

hip() { clang-22 -x hip -nogpulib -nogpuinc -O3 -ffile-compilation-dir=. -ffile-prefix-map="$work"=. "$@"; }
device() { hip --offload-arch=gfx908 --cuda-device-only "$@"; }
host() { hip --offload-arch=gfx90a --offload-arch=gfx1100 -c "$@"; }

# The same compile as metrics.log.
device --no-gpu-bundle-output -c src/model.hip -o amd/model.co
device -S src/small.hip -o amd/small.s -Rpass-analysis=kernel-resource-usage -fsave-optimization-record \
  -foptimization-record-passes=kernel-resource-usage -foptimization-record-file=record.opt.yaml 2>/dev/null
mv record*.yaml amd/small.opt.yaml

host -fPIC --no-offload-new-driver src/small.hip -o amd/small.o
host -fPIC --no-offload-new-driver --offload-compress src/small.hip -o compressed.o
host -fPIC --no-offload-new-driver --offload-compress src/calls.hip -o calls-with-a-long-name.o
host -fPIC --offload-new-driver -fgpu-rdc src/small.hip -o amd/bitcode.o
ld.lld-22 -shared -s compressed.o calls-with-a-long-name.o -o amd/libboth.so
llvm-ar-22 rcsD amd/libboth.a compressed.o calls-with-a-long-name.o
host --target=x86_64-pc-windows-msvc --no-offload-new-driver --offload-compress src/small.hip -o amd/small.obj
lld-link-22 /dll /noentry /nodefaultlib /force:unresolved /noimplib /timestamp:0 amd/small.obj /out:amd/small.dll >/dev/null 2>&1

ptx() {
  clang-22 -x cuda -nocudainc -nocudalib --cuda-device-only --cuda-gpu-arch=sm_80 --cuda-feature=+ptx78 \
    -Wno-unknown-cuda-version -O3 -S "src/$1.hip" -o "$1.ptx"
}
ptx model
ptx small
ptx calls
ptxas -v -arch=sm_90a model.ptx -o model.cubin 2>nvidia/model.log
ptxas -arch=sm_80 small.ptx -o nvidia/small.cubin
{
  ptxas -v -c -arch=sm_80 calls.ptx -o calls.cubin
  nvlink -v -arch=sm_80 calls.cubin -o nvidia/linked.cubin
} 2>nvidia/linked.log
fatbinary -64 --create=nvidia/model.fatbin --compress-all --compress-mode=size --image3=kind=elf,sm=90a,file=model.cubin
fatbinary -64 --create=nvidia/small.fatbin --compress-all --compress-mode=speed \
  --image3=kind=elf,sm=80,file=nvidia/small.cubin --image3=kind=ptx,sm=80,file=small.ptx
fatbinary -64 --create=nvidia/ptx.fatbin --image3=kind=ptx,sm=80,file=small.ptx
clang-22 -x cuda -nocudainc -nocudalib --cuda-host-only -Wno-unknown-cuda-version -O2 -fPIC -c src/small.hip \
  -Xclang -fcuda-include-gpubinary -Xclang nvidia/small.fatbin -o nvidia/small.o

chmod a-x amd/* nvidia/*
rm -rf "$here/amd" "$here/nvidia"
cp -r amd nvidia "$here"
