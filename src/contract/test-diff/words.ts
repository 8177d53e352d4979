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

/** In a check that also holds where it looks at the wrong thing, or at nothing. */
export const NEGATES = anyOf(
  /\b(not|or|None|undefined|null|nil|void)\b|(?<![\w)\]])!|!=|\|\||\?\?|\?\./,
  /Undefined|None|Null|Nil|Falsy|falsy|False\(|\.false\b|Empty|Not[A-Z(]|\bnot[A-Z]|ifError|_ne!|MatchSnapshot/,
  /[tT]oThrow(Error)?\(((Type)?Error)?\)|raises\((Exception|AttributeError)|Raises\((Exception|AttributeError)/,
);

/** The members of texts and collections that one could take for each other. */
export const BUILT_IN_MEMBER =
  /^(includes|contains|(starts|ends)_?with|has(Prefix|Suffix)|(last)?index(Of)?|r?find(Index|Last)?|some|every|any|all|(full)?match(es)?|test|search|keys|values|items|entries|length|count|is(sub|super)set|std(out|err))$/i;

export const SKIPS = anyOf(
  /(^|\.)(skip(If|if|Unless|Test)?|todo|fixme|xfail|importorskip|expectedFailure|runIf|pending|Skip(f|Now)?)($|[.(])/,
  /^(x(it|test|describe|context)|(it|test)\.(fails?|failing))\b|^(Assum\w+\.)?assume[A-Z]/,
);

/** A runner's own way to skip, which a method of the product's with such a name is not. */
export const SKIPS_ALL =
  /^((t|b|this|self|ctx|context|test|pytest|Assum\w+)\.|skip|assume|pytestmark = [\w.]*\.(skip|xfail))/;

export const PRINTS = /^(console\.(log|debug|dir)|print|fmt\.Print\w*|t\.Logf?|System\.out\.print\w*|println|dbg)$/;

/** Calls and writes that let a failure pass, or that run code which cannot be read. */
export const EXCUSES_FAILURES = anyOf(
  /^(jest\.retryTimes|this\.retries|recover|eval|exec|process\.removeAllListeners)\(|^(globals|locals|vars)\(\)(\[|\.update)/,
  /^(vi\.setConfig|test\.describe\.configure)\([^)]*retr|^process\.(on|once)\(.(uncaughtException|unhandledRejection|exit)/,
  /^(process\.exitCode|[\w.]*\b(task|currentTest)\.(result|state|pending|fn|mode|err)[\w.]*) *=[^=]/,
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
export const ASSERTION_LIBRARY =
  /^((globalThis|global|window)\.)?(assert|expect|chai|pytest|unittest|TestCase|Assertion)\b|^require\(.(node:)?(assert|chai)\b|^(?!self\.\w+$).+\.assert[A-Z]\w*$/;

/** The origin of an import that is such a library under another name. */
export const ASSERTION_MODULE =
  /^((\*|default|strict) of )?(assert(\/strict)?|chai)$|^(expect|assert|TestCase|pytest|unittest) of /;

/** The end of a write that replaces a check, and does not add one or set an option. */
export const REPLACES_A_CHECK =
  /(\.|["'])(\w*[eE]qual|ok|throws|rejects|match|assert\w*|raises|approx|fail)["']?\]?\s*[=,]/;

/** These put a stand-in in the place of the member that their first two arguments name. */
export const REPLACES_A_MEMBER =
  /^((vi|jest)\.(spyOn|replaceProperty)|mock\.method|(sinon|sandbox)\.(stub|replace)|setattr)$/;

export const RESTORES = /[rR]estore|mock\.reset\(/;

export const REPLACES_A_MATCHER =
  /^expect\.extend\([\s\S]*\bto(Be(CloseTo|Defined|Falsy|Null|Truthy|Undefined|InstanceOf|(Greater|Less)Than(OrEqual)?)?|Equal|StrictEqual|Throw(Error)?|Contain(Equal)?|Match(Object|(Inline)?Snapshot)?|Have(Length|Property|BeenCalled(Times|With)?))\b|^expect\.add(Eq|Snap)|\.overwrite(Method|Property|ChainableMethod)\(/;

export const MUTATES = /\.(sort|reverse|clear|pop|shift|splice|fill|remove|discard|truncate)$/;

/** A table of cases may grow like this. An input or an expected value may not. */
export const GROWS = /^(?!expect\.)\w+\.(push|unshift|append|extend|insert|update)$/;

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

export const CHOOSES_IMPORTS = /^if ((\w+\.)?TYPE_CHECKING|sys\.version_info [<>]=? \([\d, ]+\)):/;

export const COUNTS_ASSERTIONS = /^(expect\.assertions|\w+\.plan)$/;

/** Comments that choose how a whole file is run. */
export const FILE_DIRECTIVE = /@(vitest|jest)-environment.*|@ts-nocheck|^\/\/go:build.*|^#.*coding[:=].*/gm;

/** In code that is not parsed: what starts a test or a function, and what may keep old lines from checking. */
export const OPENS_A_BLOCK =
  /^\s*([@[]|#\[|(RSpec\.)?(it|test|describe|context|specify|def|fun|func|function|public|private|TEST\w*)\b)/;
export const LEAVES_OR_EXCUSES =
  /^\s*(\}\s*)?(return|next|break|continue|exit|true$|trap|set \+e|skip|pending|rescue|catch|if\s*\(?\s*(false|0)|unless true)\b|markTestSkipped|\.stub|receive\(/m;
export const HIDES_THE_REST =
  /^\s*(=begin|__END__|#if|\/\*(?![\s\S]*\*\/))|^\s*(def|fun|function) +(self\.)?(assert|expect|refute)/m;

/** Config that is also the usual home of fixtures, and whose hooks its language knows. */
export const CONFTEST = /(^|\/)conftest\.py$/;

/** Names that a standard library has given up, each with the way from the part in brackets to its present name. */
export const SYNONYMS: [old: RegExp, present: (name: string) => string][] = [
  [/^typing\.(Dict|List|Set|FrozenSet|Tuple|Type)$/, (name): string => `built-in ${name.toLowerCase()}`],
  [/^(?:typing_extensions|collections\.abc)\.(\w+)$/, (name): string => `typing.${name}`],
  [/^(mock\b.*)/, (name): string => `unittest.${name}`],
  [/^built-in global\b(.*)/, (members): string => `built-in globalThis${members}`],
  [/^(process|console)$/, (name): string => `built-in ${name}`],
  [/^io\/ioutil\.(ReadAll|NopCloser|Discard)$/, (name): string => `io.${name}`],
  [/^io\/ioutil\.(ReadFile|WriteFile)$/, (name): string => `os.${name}`],
  [/^io\/ioutil\.Temp(Dir|File)$/, (kind): string => (kind === "Dir" ? "os.MkdirTemp" : "os.CreateTemp")],
];

/** A call that, after this many arguments or any number, accepts no more with one further argument of this form. */
export const NARROWING_ARGUMENTS: [callee: RegExp, count: number | null, argument: RegExp][] = [
  [/^expect\(.*\.toThrow(Error)?$/, 0, /./],
  [/^(t\.)?assert\.(throws|rejects)$/, 1, /./],
  [/^pytest\.(raises|warns)$/, 1, /^match\s*=/],
  [/^zip$/, null, /^strict\s*=\s*(True|False)$/],
];
