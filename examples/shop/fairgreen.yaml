suites:
  e2e: { runner: playwright }
