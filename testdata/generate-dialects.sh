#!/usr/bin/env bash
# Rebuilds dialects/ from src/ and amd/. Needs clang-22, llvm-22, and CUDA's ptxas, nvlink,
# fatbinary and cuobjdump on PATH, and no GPU.
set -euo pipefail
cd "$(dirname "$0")"
out=$PWD/dialects
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$out"

llvm-readelf-22 --notes amd/model.co >"$out/notes.txt"
clang-22 -x cuda -nocudainc -nocudalib --cuda-device-only --cuda-gpu-arch=sm_80 --cuda-feature=+ptx78 \
  -Wno-unknown-cuda-version -O3 -S src/callees.hip -o "$work/callees.ptx"

cd "$work"
compile() { ptxas -maxrregcount 32 callees.ptx "$@"; }
compile -arch=sm_80 -v -o "$out/callees-sm_80.cubin" 2>"$out/callees.log"
compile -arch=sm_90 -warn-spills -o "$out/callees-sm_90.cubin" 2>"$out/warn-spills.log"
compile -arch=sm_80 -v -c -o unlinked.cubin 2>"$out/unlinked.log"
nvlink -arch=sm_80 -v unlinked.cubin -o linked.cubin 2>"$out/nvlink.log"
fatbinary -64 --create=both.fatbin --image3=kind=elf,sm=80,file=linked.cubin --image3=kind=elf,sm=90,file="$out/callees-sm_90.cubin"
cuobjdump -res-usage both.fatbin >"$out/res-usage.txt"
