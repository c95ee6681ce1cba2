#!/usr/bin/env bash
# Rebuilds the sample logs from src/. Needs clang-15 to clang-22 and lld-22 on
# PATH, and no GPU or ROCm.
set -euo pipefail
cd "$(dirname "$0")"
here=$PWD
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r src "$work"
cd "$work"

remarks=-Rpass-analysis=kernel-resource-usage
hip() { "clang-$1" -x hip -nogpulib -nogpuinc -O3 "${@:2}"; }
device() { hip "$1" --offload-arch=gfx908 --cuda-device-only "$remarks" "${@:2}"; }

# One row for each kernel in the metadata of an assembly file: a witness that
# does not depend on the remarks.
metadata() {
  awk -v OFS='\t' -v release="$1" '
    /^  - \./ { sub(/^  - /, "    ") }
    /^    \./ { v[$1] = $2 }
    /^    \.wavefront_size:/ {
      print release, v[".name:"], v[".vgpr_count:"], v[".sgpr_count:"], v[".vgpr_spill_count:"],
        v[".sgpr_spill_count:"], v[".private_segment_fixed_size:"], v[".group_segment_fixed_size:"]
    }' "$2"
}

mkdir -p "$here/logs"
printf 'release\tname\tvgpr_count\tsgpr\tvgpr_spill\tsgpr_spill\tscratch\tlds\n' >"$here/logs/metadata.tsv"
for release in 15 16 17 18 19 20 21 22; do
  for unit in model calls; do
    device $release -S src/$unit.hip -o $unit.s
    metadata $release $unit.s >>"$here/logs/metadata.tsv"
  done 2>"$here/logs/clang$release.log"
done

device 22 -S src/model.hip 2>"$here/metrics.log"
device 22 -S src/model.hip --save-temps 2>"$here/logs/save-temps.log"
device 22 -S src/model.hip -fcolor-diagnostics 2>"$here/logs/colour.log"
device 22 -S src/model.hip -fdiagnostics-format=msvc 2>"$here/logs/msvc.log"
device 22 -S src/model.hip -fmessage-length=60 2>"$here/logs/wrapped.log"
device 22 -S src/model.hip --offload-arch=gfx1100 2>"$here/logs/two-targets.log"
device 22 -S src/external.hip 2>"$here/logs/symbolic.log"
device 22 -S src/broken.hip 2>"$here/logs/failed.log" || true
device 22 -S src/fork.hip 2>"$here/fork/build.log"
device 22 -S src/fork.hip -DNEXT 2>"$here/fork/next.log"
device 22 -S src/change.hip 2>"$here/diff/base.log"
device 22 -S src/change.hip -DNEXT 2>"$here/diff/head.log"

rdc=(--offload-arch=gfx908 --no-offload-new-driver -fgpu-rdc -fPIC)
hip 22 "${rdc[@]}" -c src/model.hip -o model.o
clang-22 "${rdc[@]}" --hip-link -no-hip-rt -O3 -shared -flto-partitions=1 -nogpulib -Wno-unused-command-line-argument \
  -Xoffload-linker --plugin-opt=-pass-remarks-analysis=kernel-resource-usage model.o -o model.so >"$here/logs/link.log"
