import type { Titled } from "../../languages/tests.ts";
import { fieldOf, type Tree } from "../../syntax/tree.ts";
import type { Edit } from "./edit.ts";
import { checksNothing } from "./harmless.ts";
import { hazardOf, hazardOfMark } from "./hazards.ts";
import { meansAsMuch } from "./meanings.ts";
import {
  chainOf,
  columnsOf,
  isSharedModule,
  type OutlineBinding,
  type OutlinedTest,
  scopeDeclaring,
  type TestScope,
} from "./outline.ts";
import { describeRewrites } from "./rewrites.ts";
import { type ComparisonSite, editOf } from "./site.ts";
import type { TestCodeSource } from "./source.ts";
import { compareBodies, matchInAnyOrder } from "./statements.ts";
import { EXCUSING_NAME } from "./words.ts";

/** The origin of a global of the runner's or of Node's. Importing it changes nothing. */
const IMPORTED_GLOBAL = /^(\w+) of (vitest|@jest\/globals|test|buffer|url|util|timers)$/;

const GO_BENCHMARK = /^func Benchmark\w*\(\w+ \*testing\.B\)/;

const statementsOf = (bindings: OutlineBinding[]): Tree[] => bindings.map(({ statement }) => statement);
const groupsOf = (scope: TestScope): Titled[] => chainOf(scope).flatMap(({ group }) => group ?? []);

/** pytest takes a class for its name, and unittest for its base. */
const isCollected = ({ scope }: OutlinedTest): boolean =>
  scope.source.language.reaches !== "dotted-names" ||
  groupsOf(scope).every(
    ({ title, marks }) => title.startsWith("Test") || marks.some(({ text }) => /TestCase/.test(text)),
  );

/** The names that a branch or a loop declares for the code around it. */
function redeclaredBy(source: TestCodeSource, statement: Tree): string[] {
  if (statement.kind.endsWith("_definition")) return [];
  return [
    ...source.declaredBy(statement),
    ...[...statement.text.matchAll(/^[^(]*(?:\([^()]*\))?\s*\{\s*var (\w+)/g)].map(([, name = ""]) => name),
  ];
}

const isDeclaredIn = (source: TestCodeSource, name: string): boolean =>
  source.statementsOf(source.root).some((statement) => {
    const member = source.memberOf(statement);
    if (member.is === "import") return member.origins.some(([imported]) => imported === name);
    return member.is === "declaration" ? member.names.includes(name) : member.is !== "effect" && member.title === name;
  });

/** Compares tests together with all that they run with: groups, hooks, and the meaning of each name they use. */
export class ContextComparison {
  private readonly found: Edit[][] = [];
  private readonly seen = new Map<TestScope, Map<TestScope, Set<string>>>();
  private readonly fileNames = new Map<TestCodeSource, Set<string>>();
  /** A queue, since helpers may call helpers to any depth. */
  private readonly pendingNames: [name: string, old: TestScope, now: TestScope][] = [];

  /** `oldVersionOf` gives what a file held before, if it was there. */
  constructor(
    private readonly oldVersionOf: (now: TestCodeSource) => TestCodeSource | undefined,
    private readonly newTests: readonly OutlinedTest[],
  ) {}

  /** A function that no runner took for a test, and whose body now runs as one; or a class that has its first. */
  private becameTest(source: TestCodeSource, statement: Tree): boolean {
    const [body, name] = [fieldOf(statement, "body"), fieldOf(statement, "name")?.text];
    const isIt = (test: OutlinedTest): boolean =>
      body !== null &&
      (test.scope.source.shape(test.body) === source.shape(body) ||
        (statement.kind === "class_definition" && test.scope.group?.title === name));
    return this.newTests.some(isIt);
  }

  finish(): Edit[] {
    for (const [name, old, now] of this.pendingNames) this.compareName(name, old, now);
    return this.found.flat();
  }

  compareTests(old: OutlinedTest, now: OutlinedTest): void {
    const site = this.siteOf(old.scope, now.scope, `"${old.title}"`);
    this.compareHeads(site, [old], [now]);
    if (isCollected(old) && !isCollected(now))
      this.found.push([editOf(site, "skipped", old.statement, now.statement, "The test ")]);
    this.found.push(compareBodies(site, old.body, now.body));
    this.follow([old.statement], old.scope, [now.statement], now.scope);
    this.compareScopes(old.scope, now.scope);
  }

  /** For the two versions of a file. All that a file without tests declares is there for other files. */
  compareFiles(old: TestScope, now: TestScope, hasTests: boolean): void {
    this.compareScopes(old, now);
    for (const [name, bindings] of old.bindings) {
      const isBenchmark = bindings.every(({ statement }) => GO_BENCHMARK.test(statement.text));
      if (!hasTests && !isBenchmark && bindings.some(({ origin }) => origin === null))
        this.pendingNames.push([name, old, now]);
    }
  }

  private isFirstTime(old: TestScope, now: TestScope, what: string): boolean {
    const partners = this.seen.get(old) ?? new Map<TestScope, Set<string>>();
    const done = partners.get(now) ?? new Set();
    this.seen.set(old, partners.set(now, done));
    const isFirst = !done.has(what);
    done.add(what);
    return isFirst;
  }

  private namesInFile(source: TestCodeSource): Set<string> {
    const names = this.fileNames.get(source) ?? new Set(source.namesIn(source.root));
    this.fileNames.set(source, names);
    return names;
  }

  private siteOf(old: TestScope, now: TestScope, owner: string): ComparisonSite {
    const newHelpers = (name: string): Tree[] =>
      scopeDeclaring(old, name) ? [] : statementsOf(scopeDeclaring(now, name)?.bindings.get(name) ?? []);
    return { old: old.source, now: now.source, owner, newHelpers };
  }

  private follow(before: Tree[], old: TestScope, after: Tree[], now: TestScope): void {
    const stillUsed = new Set(after.flatMap((node) => [...now.source.usedBy(node)]));
    for (const name of new Set(before.flatMap((node) => [...old.source.usedBy(node)]))) {
      if (stillUsed.has(name)) this.pendingNames.push([name, old, now]);
    }
  }

  private compareHeads(site: ComparisonSite, before: Titled[], after: Titled[]): void {
    const marks = (heads: Titled[]): Tree[] => heads.flatMap((head) => head.marks);
    const matching = matchInAnyOrder(site, marks(before), marks(after));
    // A test that is no longer skipped has lost nothing.
    const removed = matching.removed.filter((mark) => hazardOfMark(mark) !== "skipped");
    const skips = matching.added.filter((mark) => hazardOfMark(mark) === "skipped");
    const others = matching.added.filter((mark) => !skips.includes(mark));
    const { edits, rest } = describeRewrites(site, { ...matching, removed, added: others });
    this.found.push(matching.pairs, edits);
    const parameters = (heads: Titled[]): Tree[] => heads.flatMap((head) => head.parameters);
    const known = new Set(parameters(before).flatMap((parameter) => site.old.namesIn(parameter)));
    for (const mark of [...skips, ...rest]) {
      const takesFixturesPlace = columnsOf(mark).some((name) => known.has(name));
      this.found.push([
        editOf(site, hazardOfMark(mark) ?? (takesFixturesPlace ? "shadowed" : "inserted"), null, mark, ""),
      ]);
    }

    const isRead = (name: string): boolean => before.some(({ body }) => site.old.usedBy(body).has(name));
    const changed = matchInAnyOrder(site, parameters(before), parameters(after));
    for (const parameter of changed.added) {
      const shadows = site.now.namesIn(parameter).some((name) => !known.has(name) && isRead(name));
      const hazard = hazardOf(parameter, { source: site.now, isRead, newHelpers: site.newHelpers });
      const kind = shadows || parameter.text.includes("=") ? "shadowed" : hazard;
      this.found.push([editOf(site, kind ?? "inserted", null, parameter, kind ? "Old code of " : "")]);
    }
    // A fixture may check something when it is torn down.
    const stillThere = new Set(parameters(after).flatMap((parameter) => site.now.namesIn(parameter)));
    const matters = (name: string): boolean => site.old.language.reaches === "dotted-names" || isRead(name);
    const dropped = changed.removed.filter(
      ({ kind, text }) => kind === "identifier" && !stillThere.has(text) && matters(text),
    );
    this.found.push(dropped.map((parameter) => editOf(site, "removed", parameter, null, "A parameter of ")));
  }

  private compareScopes(old: TestScope, now: TestScope): void {
    if (!this.isFirstTime(old, now, "")) return;
    const [before, after] = [groupsOf(old), groupsOf(now)];
    const isInPlace = before.length === after.length && before.every(({ title }, at) => title === after[at]?.title);
    if (isInPlace && old.parent && now.parent) this.compareScopes(old.parent, now.parent);
    const [oldScopes, newScopes] = isInPlace ? [[old], [now]] : [chainOf(old), chainOf(now)];
    const heads = (scopes: TestScope[]): Titled[] => scopes.flatMap(({ group }) => group ?? []);
    this.compareHeads(
      this.siteOf(old, now, `"${(old.group ?? now.group)?.title}"`),
      heads(oldScopes),
      heads(newScopes),
    );
    const marks = (scopes: TestScope[]): Tree[] => heads(scopes).flatMap((head) => head.marks);
    const effects = (scopes: TestScope[]): Tree[] => scopes.flatMap((scope) => scope.effects);
    this.follow([...marks(oldScopes), ...effects(oldScopes)], old, [...marks(newScopes), ...effects(newScopes)], now);

    const site = this.siteOf(old, now, "the set-up");
    const staysInFile = this.oldVersionOf(now.source) === old.source;
    const matching = matchInAnyOrder(site, effects(oldScopes), effects(newScopes));
    const removed = matching.removed.filter((statement) => !checksNothing(site, statement));
    const { edits, rest } = describeRewrites(site, { ...matching, removed });
    this.found.push(matching.pairs, edits);
    const declared = newScopes.flatMap(({ bindings }) =>
      [...bindings].flatMap(([name, list]) => (scopeDeclaring(old, name) ? [] : statementsOf(list))),
    );
    this.weighNewSetUp(site, now, rest, declared);
    for (const [name, bindings] of isInPlace && staysInFile ? old.bindings : []) {
      if (bindings.some(({ isShared }) => isShared)) this.pendingNames.push([name, old, now]);
    }
  }

  private weighNewSetUp(site: ComparisonSite, scope: TestScope, effects: Tree[], declarations: Tree[]): void {
    const oldNames = this.namesInFile(site.old);
    const isUsedByOldTests = (name: string): boolean =>
      oldNames.has(name) || (site.now.language.reaches === "dotted-names" && isSharedModule(scope, name));
    const isNewEffect = new Set(effects);
    for (const statement of new Set([...effects, ...declarations])) {
      const member = site.now.memberOf(statement);
      const own = member.is === "declaration" ? member.names.map((name) => name.replace(/^self\./, "")) : [];
      const isRead = (name: string): boolean => isUsedByOldTests(name) && !own.includes(name);
      const hazard = hazardOf(statement, { source: site.now, isRead, newHelpers: site.newHelpers });
      const steers = member.is === "effect" && member.steersRunner;
      const redeclares =
        member.is === "effect" &&
        !member.steersRunner &&
        redeclaredBy(site.now, statement).some((name) => oldNames.has(name) && isDeclaredIn(site.old, name));
      const kind =
        hazard ??
        (redeclares ? "shadowed" : null) ??
        (steers ? (EXCUSING_NAME.test(statement.text) ? "skipped" : "changed") : null);
      if (kind) this.found.push([{ ...editOf(site, kind, null, statement), subject: "What the old tests run" }]);
      else if (isNewEffect.has(statement) && !site.now.asserts(statement)) {
        this.found.push([editOf(site, "inserted", null, statement, "")]);
      }
    }
  }

  private compareName(name: string, usedIn: TestScope, nowUsedIn: TestScope): void {
    const [old, now] = [scopeDeclaring(usedIn, name), scopeDeclaring(nowUsedIn, name)];
    if ((!old && !now) || !this.isFirstTime(old ?? usedIn, now ?? nowUsedIn, name)) return;
    const site = this.siteOf(old ?? usedIn, now ?? nowUsedIn, `\`${name}\``);
    const [before, after] = [old?.bindings.get(name) ?? [], now?.bindings.get(name) ?? []];
    const origins = (bindings: OutlineBinding[]): string =>
      JSON.stringify(bindings.flatMap(({ origin }) => origin ?? []));
    const declared = (bindings: OutlineBinding[]): Tree[] =>
      statementsOf(bindings.filter(({ origin }) => origin === null));
    if (origins(before) !== origins(after)) {
      const [was, is] = [before.at(-1), after.at(-1)];
      if (meansAsMuch(site.old, name, site.now, name) && is?.origin) return;
      if (!was && after.length === 1 && IMPORTED_GLOBAL.exec(is?.origin ?? "")?.[1] === name) return;
      this.found.push([editOf(site, "shadowed", was?.statement ?? null, is?.statement ?? null, "")]);
      return;
    }
    if (after.length === 0 && before.every(({ statement }) => this.becameTest(site.old, statement))) return;
    const matching = matchInAnyOrder(site, declared(before), declared(after));
    const { edits, rest } = describeRewrites(site, matching);
    const shadows = rest.map((statement) => editOf(site, "shadowed", null, statement, ""));
    this.found.push(matching.pairs, edits, shadows);
    if (old && now) this.follow(declared(before), old, declared(after), now);
  }
}
