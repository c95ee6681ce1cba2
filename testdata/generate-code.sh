#!/usr/bin/env bash
# Rebuilds code/ from src/loops.hip, and mix/ from src/edit.hip. Needs clang-22, lld-22 and nvcc on PATH, and no GPU.
set -euo pipefail
cd "$(dirname "$0")"
mkdir -p code
head=(-DTAPS=140 -DCALLEE_TAPS=136 -DFACTOR=3.f)

hip() { clang-22 -x hip -nogpulib -nogpuinc -O3 -ffile-compilation-dir=. --cuda-device-only --no-gpu-bundle-output src/loops.hip "$@"; }
hip --offload-arch=gfx942 -c -o code/base.co -DTAPS=140 -DCALLEE_TAPS=8 -DFACTOR=5.f
hip --offload-arch=gfx942 -c -o code/loops.co -gline-tables-only "${head[@]}"
hip --offload-arch=gfx908 -S -o - -gline-tables-only "${head[@]}" -Rpass-missed=regalloc -Rpass-analysis=kernel-resource-usage \
  -fno-caret-diagnostics 2>code/gfx908.log | gzip -9n >code/gfx908.s.gz
hip --offload-arch=gfx908 -c -o code/gfx908.co "${head[@]}"

mkdir -p mix
edit() { clang-22 -x hip -nogpulib -nogpuinc -O3 -ffile-compilation-dir=. --cuda-device-only --no-gpu-bundle-output src/edit.hip "$@"; }
edit --offload-arch=gfx942 -gline-tables-only -c -o mix/base.co
edit --offload-arch=gfx942 -gline-tables-only -c -o mix/head.co -DEDITED
chmod a-x mix/*

# Only nvcc records inlined functions for NVIDIA, and it writes absolute paths.
work=/tmp/build
mkdir "$work"
trap 'rm -rf "$work"' EXIT
mkdir "$work/src"
cp src/loops.hip "$work/src"
echo '#define LANE threadIdx.x' >"$work/src/gpu.h"
nvcc -x cu -arch=sm_90 -cubin -lineinfo -maxrregcount=128 "${head[@]}" "$work/src/loops.hip" -o code/loops.cubin
chmod a-x code/*
