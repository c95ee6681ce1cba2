# For llama.cpp and its forks: copy this file to .github/workflows. It checks the built library, so it
# needs no flag for remarks, and a compiler cache hides nothing from it.
name: spills
on:
  push:
    branches: [master]
  pull_request:
    paths: ["ggml/**", "scripts/hip/**", ".github/workflows/**"]
permissions:
  contents: read
  pull-requests: write

jobs:
  spills:
    runs-on: ubuntu-latest
    container: rocm/dev-ubuntu-24.04:7.2
    steps:
      # Without git, actions/checkout leaves no repository. The comment needs curl and jq.
      - run: apt-get update && apt-get install --yes cmake curl git hipblas-dev jq ninja-build rocblas-dev
      - uses: actions/checkout@v5
      # Line tables let a finding name its source line.
      - run: |
          export HIPCXX=/opt/rocm/llvm/bin/clang
          cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Release -DCMAKE_HIP_FLAGS=-gline-tables-only \
            -DGGML_HIP=ON -DGPU_TARGETS=gfx908 -DLLAMA_BUILD_COMMON=OFF
          cmake --build build --target ggml-hip
      - uses: spillstat/spillstat@main
        with:
          paths: build/bin/libggml-hip.so
          args: --ignore scripts/hip/gcn-cdna-vgpr-check.py --enums ggml/include/ggml.h --target gfx908
          comment: true
