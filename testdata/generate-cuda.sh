#!/usr/bin/env bash
# Rebuilds cuda/ from examples/cuda/filters.cu. Needs nvcc 13, and no GPU.
set -euo pipefail
cd "$(dirname "$0")"
here=$PWD
work=/tmp/project # a line table records its paths
mkdir "$work"
trap 'rm -rf "$work"' EXIT
cp ../examples/cuda/filters.cu "$work"
cd "$work"
mkdir -p "$here/cuda"
nvcc -arch=sm_90 -lineinfo -c filters.cu -o "$here/cuda/before.o"
nvcc -arch=sm_90 -lineinfo -c filters.cu -o "$here/cuda/after.o" -DTAPS=64 -Xptxas -v 2>"$here/cuda/after.log"
