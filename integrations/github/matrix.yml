# One job for each target stores a report, and one more merges and checks them.
name: spills
on: pull_request
permissions:
  actions: read # upload-sarif needs it in a private repository
  contents: read
  security-events: write

jobs:
  build:
    runs-on: ubuntu-latest
    container: rocm/dev-ubuntu-24.04
    strategy:
      matrix:
        target: [gfx90a, gfx942, gfx1100]
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - run: apt-get update && apt-get install --yes cmake git make # the image may lack them
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with: { go-version: "1.26", cache: false }
      - run: |
          go install github.com/spillstat/spillstat/cmd/spillstat@latest
          cmake -B build -DCMAKE_BUILD_TYPE=Release -DCMAKE_HIP_ARCHITECTURES="$TARGET"
          cmake --build build
          spillstat scan build --target "$TARGET" --top 10 -o "$TARGET.json"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: ${{ matrix.target }}.json

  check:
    needs: build
    # Also after a failure, since GitHub counts a required job that is skipped as passed.
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/download-artifact@v5
        with: { path: reports, merge-multiple: true }
      - uses: spillstat/spillstat@main
        with:
          paths: reports/*.json
          args: --target gfx90a,gfx942,gfx1100 # so that a missing report cannot pass
          baseline: ci/kernels.json
          upload-sarif: true
