name: spillstat
description: Fail a build whose GPU kernels spill registers, with annotations, a step summary, a comment and SARIF.
branding: { icon: cpu, color: red }

inputs:
  paths:
    description: Build logs, binaries, folders or reports, one a line. A line may be a pattern.
    required: true
  mode:
    description: check judges the build by its rules. diff compares it with the baseline.
    default: check
  baseline:
    description: A stored report or an earlier build. For a change under review, it is read from the base branch.
    default: ""
  history:
    description: >-
      Whether to use recorded history in place of a baseline. The default branch and those of branches are then recorded, which
      needs the permission contents: write. Anything else is compared with the record of the commit at which it parted.
    default: "false"
  branches:
    description: >-
      More branches that are trusted as the default branch is, such as release/*, separated by white space. They use their own
      baseline, and with history they are recorded and compared with their last record.
    default: ""
  args:
    description: More flags for spillstat check or spillstat diff, separated by white space.
    default: ""
  comment:
    description: "Whether to keep a comment on the pull request up to date, which needs the permission pull-requests: write."
    default: "false"
  token:
    description: The token that writes the comment.
    default: ${{ github.token }}
  category:
    description: A name for this use of the action. Each name has its own comment and its own alerts.
    default: ""
  sarif:
    description: The SARIF file to write.
    default: spillstat.sarif
  upload-sarif:
    description: "Whether to send it to code scanning, which needs the permission security-events: write, and in a private repository actions: read."
    default: "false"
  working-directory:
    description: Where the paths, and the search for spillstat.toml, start.
    default: .

outputs:
  verdict:
    description: pass, fail or unknown; or recorded, if the step stored the first record of a branch.
    value: ${{ steps.check.outputs.verdict }}
  sarif:
    description: The path of the SARIF file, if one was written.
    value: ${{ steps.check.outputs.sarif }}
  markdown:
    description: The path of a file with the text of the comment.
    value: ${{ steps.check.outputs.markdown }}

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
        SPILLSTAT_MODE: ${{ inputs.mode }}
        SPILLSTAT_BASELINE: ${{ inputs.baseline }}
        SPILLSTAT_HISTORY: ${{ inputs.history }}
        SPILLSTAT_BRANCHES: ${{ inputs.branches }}
        SPILLSTAT_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
        SPILLSTAT_ARGS: ${{ inputs.args }}
        SPILLSTAT_SARIF: ${{ inputs.sarif }}
        SPILLSTAT_CATEGORY: ${{ inputs.category }}
        SPILLSTAT_MATRIX: ${{ toJSON(matrix) }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github/check.sh"
    - id: comment
      if: ${{ !cancelled() && inputs.comment == 'true' && steps.check.outputs.markdown != '' }}
      shell: bash
      env:
        SPILLSTAT_TOKEN: ${{ inputs.token }}
        SPILLSTAT_MARKDOWN: ${{ steps.check.outputs.markdown }}
        SPILLSTAT_USE: ${{ steps.check.outputs.use }}
      run: bash "$GITHUB_ACTION_PATH/integrations/github/comment.sh"
    - if: ${{ !cancelled() && inputs.upload-sarif == 'true' && steps.check.outputs.sarif != '' }}
      uses: github/codeql-action/upload-sarif@v4
      with:
        sarif_file: ${{ steps.check.outputs.sarif }}
        category: ${{ steps.check.outputs.category }}
        # Finding no sources here, it hashes no binary and warns of no fingerprint. git still finds the commit.
        checkout_path: ${{ github.workspace }}/.git
