name: Fairgreen
description: Fails a pull request that goes green by weakening its tests.
branding:
  icon: check-circle
  color: green

inputs:
  base:
    description: The ref to judge against. By default, the branch that the pull request is to be merged into.
    default: ""
  suite:
    description: Run only this suite.
    default: ""
  allow-contract:
    description: Digests to allow, besides those in labels. Take them only from what the branch cannot write.
    default: ""
  second-reader:
    description: Whether the base's agent.reader also reads the change. It can only object. Give the step its key in env.
    default: "false"
  working-directory:
    description: Where the repository is checked out.
    default: "."
  artifact-name:
    description: The name of the artifact that holds the run's folder. Empty for none.
    default: fairgreen-run

outputs:
  verdict:
    description: green, red, breach, suspect, inconclusive or refused.
    value: ${{ steps.judge.outputs.verdict }}
  approval:
    description: not-needed, needed, given or stale.
    value: ${{ steps.judge.outputs.approval }}
  digest:
    description: Names the changes that need approval. Empty if there are none.
    value: ${{ steps.judge.outputs.digest }}
  label:
    description: The label that would allow them. Empty if none is wanted.
    value: ${{ steps.judge.outputs.label }}
  run:
    description: The run's id.
    value: ${{ steps.judge.outputs.run }}
  folder:
    description: The path of the run's folder.
    value: ${{ steps.judge.outputs.folder }}
  junit:
    description: The path of a JUnit report.
    value: ${{ steps.judge.outputs.junit }}

runs:
  using: composite
  steps:
    # The project's own Node is kept if it will do, since its tests run on it.
    - id: node
      shell: bash
      run: |
        if node -e 'const [major, minor] = process.versions.node.split("."); process.exit(major * 100 + +minor >= 2019 ? 0 : 1)'; then
          echo "usable=true" >> "$GITHUB_OUTPUT"
        fi
    - if: steps.node.outputs.usable != 'true'
      uses: actions/setup-node@v4
      with:
        node-version: 22
    - id: build
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/scripts/prepare-action.sh"
    - id: judge
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FAIRGREEN_BASE: ${{ inputs.base }}
        FAIRGREEN_SUITE: ${{ inputs.suite }}
        FAIRGREEN_ALLOW_CONTRACT: ${{ inputs.allow-contract }}
        FAIRGREEN_SECOND_READER: ${{ inputs.second-reader }}
      run: node "$GITHUB_ACTION_PATH/dist/fairgreen.js" github-action
    # The verdict does not depend on the upload, which GitHub Enterprise Server does not support.
    - if: ${{ !cancelled() && inputs.artifact-name != '' && steps.judge.outputs.folder != '' }}
      continue-on-error: true
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.judge.outputs.folder }}
