name: Fairgreen
description: Fails a pull request that goes green by weakening its tests.
branding:
  icon: check-circle
  color: green

inputs:
  mode:
    description: gate judges the pull request. heal offers heals for its failures in a comment, and pushes them on a tick.
    default: gate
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
  reports:
    description: For heal, the shards' reports, as files, folders or globs, one a line.
    default: ""
  paid:
    description: For heal, whether the model may draft too. Give the step its key in env.
    default: "false"
  fixer:
    description: For heal, who tries to fix the source for the failures that are left, such as rules or model.
    default: ""
  token:
    description: A token that may list the caches and the runs. For heal, it must also write contents and pull requests.
    default: ${{ github.token }}
  cache:
    description: Whether to take Fairgreen's build and the base's results from the cache, which pushes to the default branch fill.
    default: "true"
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
    - id: cache
      shell: bash
      env:
        FAIRGREEN_CACHE: ${{ inputs.cache }}
        FAIRGREEN_GITHUB_TOKEN: ${{ inputs.token }}
        FAIRGREEN_VARIANT: ${{ inputs.working-directory }} ${{ inputs.suite }} ${{ toJSON(matrix) }}
      run: node "$GITHUB_ACTION_PATH/scripts/action-cache.mjs"
    # Both restores follow the check at once, before a new job could start.
    # A record names its own tree and dependencies, so one of another commit is only passed over.
    - id: records
      if: steps.cache.outputs.restores == 'true' && inputs.mode != 'heal'
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.cache.outputs.records-key }}${{ github.event.pull_request.base.sha || github.sha }}
        restore-keys: ${{ steps.cache.outputs.records-key }}
        path: ${{ steps.cache.outputs.records }}
    - id: built
      if: steps.cache.outputs.restores == 'true'
      uses: actions/cache/restore@v4
      with:
        key: ${{ steps.cache.outputs.build-key }}
        path: |
          ${{ steps.cache.outputs.root }}/dist
          ${{ steps.cache.outputs.root }}/node_modules
    - id: build
      shell: bash
      env:
        FAIRGREEN_IS_BUILT: ${{ steps.built.outputs.cache-hit }}
      run: bash "$GITHUB_ACTION_PATH/scripts/prepare-action.sh"
    # Before any test has run.
    - if: steps.cache.outputs.saves == 'true' && steps.built.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.cache.outputs.build-key }}
        path: |
          ${{ steps.cache.outputs.root }}/dist
          ${{ steps.cache.outputs.root }}/node_modules
    - id: heal
      if: inputs.mode == 'heal'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FAIRGREEN_REPORTS: ${{ inputs.reports }}
        FAIRGREEN_PAID: ${{ inputs.paid }}
        FAIRGREEN_FIXER: ${{ inputs.fixer }}
        FAIRGREEN_GITHUB_TOKEN: ${{ inputs.token }}
      run: node "$GITHUB_ACTION_PATH/dist/fairgreen.js" github-heal
    - id: judge
      if: inputs.mode != 'heal'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        FAIRGREEN_BASE: ${{ inputs.base }}
        FAIRGREEN_SUITE: ${{ inputs.suite }}
        FAIRGREEN_ALLOW_CONTRACT: ${{ inputs.allow-contract }}
        FAIRGREEN_SECOND_READER: ${{ inputs.second-reader }}
        FAIRGREEN_RECORDS: ${{ steps.cache.outputs.records }}
      run: node "$GITHUB_ACTION_PATH/dist/fairgreen.js" github-action
    - if: ${{ !cancelled() && steps.cache.outputs.saves == 'true' && steps.judge.outputs.run != '' && steps.records.outputs.cache-hit != 'true' }}
      uses: actions/cache/save@v4
      with:
        key: ${{ steps.cache.outputs.records-key }}${{ github.sha }}
        path: ${{ steps.cache.outputs.records }}
    # The verdict does not depend on the upload, which GitHub Enterprise Server does not support.
    - if: ${{ !cancelled() && inputs.artifact-name != '' && steps.judge.outputs.folder != '' }}
      continue-on-error: true
      uses: actions/upload-artifact@v4
      with:
        name: ${{ inputs.artifact-name }}
        path: ${{ steps.judge.outputs.folder }}
