# Fixes red tests on request, and uploads the patch. It has no right to push.
# Set the variables FAIRGREEN_URL and FAIRGREEN_COMMIT to your copy of Fairgreen. docs/pull-requests.md explains the rest.
name: Fix red tests
on: workflow_dispatch
permissions:
  contents: read
jobs:
  fix:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 22
      - run: npm ci
      - name: Build Fairgreen and set up its sandbox
        env:
          FAIRGREEN_URL: ${{ vars.FAIRGREEN_URL }}
          FAIRGREEN_COMMIT: ${{ vars.FAIRGREEN_COMMIT }}
        run: |
          git clone "$FAIRGREEN_URL" "$RUNNER_TEMP/fairgreen"
          git -C "$RUNNER_TEMP/fairgreen" checkout "$FAIRGREEN_COMMIT"
          bash "$RUNNER_TEMP/fairgreen/scripts/prepare-action.sh"
      - env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: node "$RUNNER_TEMP/fairgreen/dist/fairgreen.js" fix
      - if: always()
        run: git add -A && git diff --cached --binary > "$RUNNER_TEMP/fix.patch"
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: fix
          path: ${{ runner.temp }}/fix.patch
