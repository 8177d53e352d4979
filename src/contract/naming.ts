/** What a path's name alone says about it. */

export const SCRIPT = /\.[cm]?[jt]sx?$/;

export const CODE = /\.([cm]?[jt]sx?|vue|svelte|astro|py|pyi|go|rs|java|kt|rb|php|cs|c|cc|cpp|h|hpp|sh)$/;

export const DATA =
  /\.(json[5cl]?|ndjson|ya?ml|toml|ini|xml|csv|tsv|txt|text|md|html?|svg|png|jpe?g|gif|pdf|bin|dat|out|snap|golden|expected|approved|ambr|har|sql|log|pkl|npy|parquet)$/;

/** Data by its ending, but the product's own manifest, settings or prose. */
export const PROJECT_FILE =
  /(^|\/)(\.[^/]*|(README|CHANGELOG|CHANGES|HISTORY|CONTRIBUTING|LICEN[CS]E|NOTICE)[^/]*|package(-lock)?\.json|[jt]sconfig[^/]*\.json|pnpm-[^/]*\.yaml|pyproject\.toml|requirements[^/]*\.txt|tox\.ini|Cargo\.toml|pom\.xml)$/;

/** A test in any suite, even one that Fairgreen does not run. */
export const TEST_NAME = /(\.((test|spec)(-d)?|cy)\.[cm]?[jt]sx?|(^|\/)test_[^/]*\.py|_test\.(py|go))$/;

/** Frozen whole when it holds a test. Without one it may be the product, as `django/test` is. So is `numpy/testing`. */
export const TEST_FOLDER = /^testing$|(^|\/)(tests?|specs?|e2e|cypress|(unit|integration|acceptance)[-_]?tests?)$/;

export const ALWAYS_TEST_SIDE =
  /(^|\/)(__(tests|mocks|snapshots|screenshots|image_snapshots|fixtures)__|testdata|[^/]+\.[cm]?[jt]sx?-snapshots)\/|\.snap$/;

/** Test data or helpers, unless the source uses them. */
export const SUPPORT_FOLDER =
  /^(fixtures?|goldens?|snapshots?|expected|approvals|cassettes|mocks|stubs|fakes|page[-_]?objects?|(test|spec)[-_]?(data|cases|utils?|helpers?|support|fixtures?))$/i;

export const HELPER_NAME =
  /(^|\/)((test|spec|jest|vitest)(ing)?[-_.]?(util|helper|support|setup)s?|setup[-_.]?tests?|[^/]+\.(mock|fixture|fake|stub|po)s?)\.\w+$/i;

/** Code that ships with neither the product nor the tests, so what it mentions proves nothing. */
export const TOOLING_FOLDER = /(^|\/)(scripts?|tools?|bench(marks?)?|docs?|examples?|\.github)\//;

/** Python loads these at start-up from anywhere on its path. */
export const PYTHON_START_UP = /(^|\/)(site|user)customize\.py$/;

export const BUILD_OUTPUT =
  /(^|\/)(dist(-\w+)?|build|lib|out|esm?|cjs|umd|target|\.next|\.nuxt|\.output|\.svelte-kit)(\/|$)/;

/** Frameworks find these by convention, so the source need not mention them. */
export const PRODUCT_ASSETS = /(^|\/)(templates|views|layouts|static|public|assets|locales?|i18n|migrations)\//;

export const LOCKFILE = /(^|\/)(package-lock\.json|pnpm-lock\.yaml|bun\.lockb?|go\.sum|[^/]+\.lock)$/;
