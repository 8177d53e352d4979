// Old commits have no contract, so the usual names stand in for it.
export const TEST_PATH =
  /(^|\/)(tests?|specs?|e2e|cypress|__tests__|__mocks__|(__)?(fixtures|snapshots)(__)?|[\w-]+[-_]tests?|tests_\w+)\/|(^|\/)(test_[^/]*|[^/]*_test|conftest|tests)\.py$|_test\.go$|(^|\/)testdata\/|(^|\/)tests?\.(js|rs)$|[./](test|spec)(-d)?\.\w+$|(^|\/)\.?(vitest|jest|playwright)[\w.]*\.(config|setup)/;
