# Drafts heals when a pull request's browser tests fail, and pushes them when a maintainer ticks the comment's box.
# Put a commit of Fairgreen in place of OWNER/fairgreen@COMMIT. docs/heal.md explains the rest.
name: Browser tests
on:
  pull_request:
  issue_comment:
    types: [edited]

permissions:
  contents: read

env:
  PREVIEW_URL: https://pr-${{ github.event.pull_request.number }}.preview.example

jobs:
  test:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        shard: [1, 2]
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          persist-credentials: false
      - run: npm ci && npx playwright install --with-deps chromium
      - run: npx playwright test --shard=${{ matrix.shard }}/2 --reporter=list,blob
        env:
          SHOP_PASSWORD: ${{ secrets.SHOP_PASSWORD }}
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: blob-${{ matrix.shard }}
          path: blob-report

  # GitHub gives a fork's pull request no secrets, and a token that cannot write.
  heal:
    needs: test
    if: ${{ !cancelled() && github.event_name == 'pull_request' }}
    runs-on: ubuntu-latest
    concurrency: fairgreen-heal-${{ github.event.pull_request.number }}
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false
      - run: npm ci && npx playwright install --with-deps chromium
      - uses: actions/download-artifact@v4
        with:
          pattern: blob-*
          path: ${{ runner.temp }}/reports
      - uses: OWNER/fairgreen@COMMIT
        with:
          mode: heal
          reports: ${{ runner.temp }}/reports
        env:
          SHOP_PASSWORD: ${{ secrets.SHOP_PASSWORD }}

  # It checks out the default branch, and runs none of the pull request's code.
  approve:
    if: github.event.issue.pull_request && startsWith(github.event.comment.body, '<!-- fairgreen heals -->')
    runs-on: ubuntu-latest
    permissions:
      contents: write
      pull-requests: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: OWNER/fairgreen@COMMIT
        with:
          mode: heal
          # A push with the workflow's own token does not start the checks by itself.
          token: ${{ secrets.FAIRGREEN_PUSH_TOKEN || github.token }}
