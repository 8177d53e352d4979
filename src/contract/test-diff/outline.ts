import type { Titled } from "../../languages/tests.ts";
import type { Tree } from "../../syntax/tree.ts";
import type { TestCodeSource } from "./source.ts";

/** What gives a name its meaning. For an import, `origin` says all, whatever else the statement imports. */
export interface OutlineBinding {
  statement: Tree;
  origin: string | null;
  /** Other files, or classes that inherit, may use it. */
  isShared: boolean;
}

/** A file, or a group of tests in it. */
export interface TestScope {
  source: TestCodeSource;
  parent: TestScope | null;
  group: Titled | null;
  effects: Tree[];
  bindings: Map<string, OutlineBinding[]>;
}

export interface OutlinedTest extends Titled {
  statement: Tree;
  scope: TestScope;
}

export interface Outline {
  root: TestScope;
  tests: OutlinedTest[];
}

function bind({ bindings }: TestScope, name: string, binding: OutlineBinding): void {
  const earlier = bindings.get(name) ?? [];
  if (binding.origin === null || !earlier.some(({ origin }) => origin === binding.origin)) earlier.push(binding);
  bindings.set(name, earlier);
}

function readScope(source: TestCodeSource, parent: TestScope | null, group: Titled | null): Outline {
  const scope: TestScope = { source, parent, group, effects: [], bindings: new Map() };
  // Where a test is a named function, a later definition of that name replaces it.
  const tests = new Map<string | Tree, OutlinedTest[]>();
  for (const statement of source.statementsOf(group?.body ?? source.root)) {
    const member = source.memberOf(statement);
    if (member.is === "effect") scope.effects.push(statement);
    else if (member.is === "import") {
      for (const [name, origin] of member.origins) {
        bind(scope, name, { statement, origin, isShared: false });
        tests.delete(name);
      }
    } else if (member.is === "declaration") {
      for (const name of member.names) {
        bind(scope, name, { statement, origin: null, isShared: member.isShared });
        tests.delete(name.replace(/^self\./, ""));
      }
    } else {
      const found = member.is === "test" ? [{ ...member, statement, scope }] : readScope(source, scope, member).tests;
      tests.set(statement.kind.endsWith("_definition") ? member.title : statement, found);
    }
  }
  return { root: scope, tests: [...tests.values()].flat() };
}

export function outlineOf(source: TestCodeSource): Outline {
  return readScope(source, null, null);
}

/** The parameters that a decorator gives values for. */
export function columnsOf({ text }: Tree): string[] {
  return /parametrize\(\s*(\[.*?\]|\(.*?\)|".*?"|'.*?')/s.exec(text)?.[1]?.match(/\w+/g) ?? [];
}

/** From the file inwards. */
export function chainOf(scope: TestScope): TestScope[] {
  return scope.parent ? [...chainOf(scope.parent), scope] : [scope];
}

export function scopeDeclaring(scope: TestScope | null, name: string): TestScope | null {
  return !scope || scope.bindings.has(name) ? scope : scopeDeclaring(scope.parent, name);
}

/** Whether a name is an import that other Python tests may use too. Any test may set the environment or the path. */
export function isSharedModule(scope: TestScope, name: string): boolean {
  return !/^(os|sys)$/.test(name) && (scope.bindings.get(name) ?? []).some(({ origin }) => origin !== null);
}
