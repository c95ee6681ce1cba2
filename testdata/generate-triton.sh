#!/usr/bin/env bash
# Rebuilds triton/: the cache of examples/triton/kernels.py, and that of the kernel in float64.
# Needs python3 with Triton 3.6, ptxas and zstd, and no GPU.
set -euo pipefail
cd "$(dirname "$0")"
here=$PWD
work=/tmp/project # a cache records its paths
mkdir "$work"
trap 'rm -rf "$work"' EXIT
cp ../examples/triton/kernels.py "$work"
cd "$work"
mkdir -p "$here/triton"
for cache in before after; do
  [[ $cache == before ]] || sed -i 's/other=0).to(tl.float32)/other=0).to(tl.float64)/' kernels.py
  TRITON_CACHE_DIR=$work/$cache TRITON_STORE_BINARY_ONLY=1 python3 kernels.py
  tar --sort=name --owner=0 --group=0 --mtime=@0 -c "$cache" | zstd -19 -q >"$here/triton/$cache.tar.zst"
done
