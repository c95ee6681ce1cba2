name: ci
on: [push, pull_request]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    container: golang:1.26-bookworm
    steps:
      - uses: actions/checkout@v5
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - run: .ci/run

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - id: spills
        uses: ./
        with:
          paths: testdata/diff/base.log
          args: --max vgpr_spill=638
      - run: test "$VERDICT" = pass
        env:
          VERDICT: ${{ steps.spills.outputs.verdict }}
