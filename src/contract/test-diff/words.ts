/** What test frameworks call things. Patterns for calls are matched against the callee, without white space. */

const anyOf = (...patterns: RegExp[]): RegExp => new RegExp(patterns.map(({ source }) => source).join("|"));

export const ASSERTS = anyOf(
  /^(\w+\.)?(expect|assert|verify)|\.(should|expect|assert\w*)\b|^should\b/,
  /^t\.(is|not|ok|true|false|truthy|falsy|same|match|like|throws|rejects|snapshot|does|\w*[eE]qual)/,
  /^pytest\.(raises|warns|fail|deprecated_call)/,
  /^(require\.\w+|[tb]\.(Error|Fatal|Fail)\w*|fail)$/,
);

/** After one of these the test has failed, so leaving it early hides nothing. */
export const FAILS = /^([tb]\.(Error|Fatal|Fail)|(assert\.|expect\.|self\.|pytest\.)?fail\()/;

/** Any statement in its block could be what throws. */
export const EXPECTS_A_THROW = /[rR]aises|[tT]hrow|[wW]arns|rejects|Panics/;

/** These hold for many values. */
export const VAGUE_ASSERTION =
  /toBe(Defined|Truthy|Falsy|Greater|Less|CloseTo|InstanceOf)|toContain|toMatch(Object)?\(|\bany(thing)?\(|Containing|\.not\.|\bok\(|approx|Almost|assert(True|In|IsNotNone|NotNull|Greater|Less)|\bis not\b| in |(?<!=)[<>]=? |!=|\bor\b|\|\||NotNil|Contains/g;

export const SKIPS = anyOf(
  /(^|\.)(skip(If|if|Unless|Test)?|todo|fixme|xfail|importorskip|expectedFailure|runIf|pending|Skip(f|Now)?)($|[.(])/,
  /^(x(it|test|describe|context)|(it|test)\.(fails?|failing))\b|^(Assum\w+\.)?assume[A-Z]/,
);

export const FOCUSES = /^(f(it|describe)|(it|test|describe|suite|context)(\.\w+)*\.only)\b/;

export const EXITS = /^((process|sys|os|pytest|System)\.(_?exit|Exit)|exit|quit|done|t\.end|(std::)?process::exit)$/;

/** In a decorator, an attribute, an annotation or the options of a test. */
export const SKIPPING_MARK =
  /\b(skip\w*|todo|only|fixme|xfail|fails|failing|runIf|expectedFailure|ignore|cfg|Ignore|(Dis|En)abled\w*|x(it|test|describe|context)|fit|fdescribe)\b/;

export const LOOSENING_MARK = /\b(retry|retries|flaky|should_panic|expected)\b/;

/** Decorators that are known to leave a test's checks alone. Another one may swallow its failures. */
export const HARMLESS_DECORATOR = /^@(pytest\.)?mark\.|^@(example|DisplayName|Tag|Timeout|SuppressWarnings)\b/;

export const MOCKS = anyOf(
  /^(vi|jest)\.(doMock|setMock|stubGlobal|replaceProperty|unstable_mockModule)$/,
  /\.mock(Implementation|Return|Resolved|Rejected)\w*$|(^|\.)mock\.(method|module|getter)$|^(sinon|sandbox)\.(stub|replace)/,
  /(^|^(\w+\.)?mock(er)?\.)patch(\.\w+)?$|(^|\.)setattr$|^monkeypatch\.setitem$|^(Mockito\.)?(when|doReturn|mockStatic)$/,
);

/** Calls that take the name of a module or a member as a string. */
export const NAMES_A_MEMBER =
  /^(require|import|(vi|jest)\.\w+)$|(^|\.)(patch(\.object)?|[gs]etattr|spy|stub|method|module|import_module)$/;

/** These reach every test of the file, wherever they stand. */
export const MOCKS_THE_FILE = /^(vi|jest)\.mock$/;

/** Assigning to a member of one of these changes what every assertion means. */
export const ASSERTION_LIBRARY = /^((globalThis|global|window)\.)?(assert|expect|chai|pytest|unittest|TestCase)\b/;

export const REPLACES_A_MATCHER =
  /^expect\.extend\([\s\S]*\bto(Be|Equal|StrictEqual|Throw|Contain|Match)\b|^expect\.addEq/;

export const MUTATES = /\.(sort|reverse|clear|pop|shift|splice|fill|remove|discard|truncate)$/;

/** These write to their first argument. */
export const WRITES_TO_ARGUMENT = /^(Object\.(assign|defineProperty)|Reflect\.set|setattr)$/;

/** Calls that run a test for each row of an argument, and those that do so for each row of their receiver. */
export const TAKES_CASES = /(\.(each|for)|parametrize|parameterized\.expand|fixture|^@(Csv|Value)Source)$/;
export const LISTS_CASES = /^Stream\.of$/;
export const LOOPS_OVER_RECEIVER = /\.(forEach|map|flatMap|for_each)$/;

/** Calls and members that hand a table on to a loop as it is. */
export const PASSES_CASES_ON =
  /^(Object\.(entries|keys|values)|enumerate|sorted|zip|list)$|\.(items|keys|values|entries|iter)$/;

export const CASES_KEY = /^(valid|invalid|(test_?)?cases|tests|examples|fixtures|samples)$/i;

/** A longer list of this name lets more through. */
export const EXCUSING_NAME = /skip|ignore|exclu|allow|known|xfail|disable|toleran|^only$|^todo$/i;

export const COUNTS_ASSERTIONS = /^(expect\.assertions|\w+\.plan)$/;

/** Comments that choose how a whole file is run. */
export const FILE_DIRECTIVE = /@(vitest|jest)-environment.*|^\/\/go:build.*|^#.*coding[:=].*/gm;

/** Config that is also the usual home of fixtures, and whose hooks its language knows. */
export const CONFTEST = /(^|\/)conftest\.py$/;
