name: spillstat
description: Fail a build whose GPU kernels spill registers, with annotations, a step summary and SARIF.
branding: { icon: cpu, color: red }

inputs:
  paths:
    description: Build logs, binaries, folders or reports, one a line. A line may be a pattern.
    required: true
  baseline:
    description: A stored report in the repository. On a pull request it is read from the base branch.
    default: ""
  args:
    description: More flags for spillstat check, separated by white space.
    default: ""
  sarif:
    description: The SARIF file to write.
    default: spillstat.sarif
  upload-sarif:
    description: "Whether to send it to code scanning, which needs the permission security-events: write."
    default: "false"
  working-directory:
    description: Where the paths, and the search for spillstat.toml, start.
    default: .

outputs:
  verdict:
    description: pass, fail or unknown.
    value: ${{ steps.check.outputs.verdict }}
  sarif:
    description: The path of the SARIF file, if one was written.
    value: ${{ steps.check.outputs.sarif }}

runs:
  using: composite
  steps:
    - id: find
      shell: bash
      run: command -v spillstat || echo "build=true" >>"$GITHUB_OUTPUT"
    - if: steps.find.outputs.build == 'true'
      uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - id: check
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        SPILLSTAT_PATHS: ${{ inputs.paths }}
        SPILLSTAT_BASELINE: ${{ inputs.baseline }}
        SPILLSTAT_ARGS: ${{ inputs.args }}
        SPILLSTAT_SARIF: ${{ inputs.sarif }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github/check.sh"
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
