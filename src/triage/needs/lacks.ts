import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { attempt } from "../../base/attempt.ts";
import { isInside } from "../../base/files.ts";
import { listSome, unique } from "../../base/lists.ts";
import { Refusal } from "../../base/refusal.ts";
import { CONFIG_FILE } from "../../config/file-name.ts";
import type { Suite } from "../../config/suite-schema.ts";
import { roomEnvironment } from "../../judge/clean-room.ts";
import type { TrialContext } from "../../judge/context.ts";
import { baseVariables, outsideTrial } from "../../judge/trial/policy.ts";
import { isTooWide } from "../../judge/trial/toolchains.ts";
import { ancestors } from "../../runners/common/programs.ts";
import { behavesAlike, resultIn, steadyDifferences } from "./behaviour.ts";
import type { Experiment, SuiteSetting } from "./experiment.ts";

/** Folders that hold many unrelated things, of which only one is to be named. */
const SHARED_IN_HOME = [".config", ".cache", ".local", ".local/share"];
const SHARED_ON_MACHINE = ["/srv", "/data", "/mnt", "/etc", "/var/lib"];
/** Each costs a mount. */
const MAX_PATHS = 600;

export interface Lacks {
  network: boolean;
  variables: string[];
  /** As the config would name them. */
  paths: string[];
}

type LackedItem = { variable: string } | { path: string };

function entriesOf(folder: string): string[] {
  // The system's own links are in sight already, and cannot be mounted over.
  const isWanted = (entry: fs.Dirent): boolean => folder !== "/etc" || !entry.isSymbolicLink();
  const entries = attempt(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
  return entries.filter(isWanted).map(({ name }) => path.join(folder, name));
}

function pathsOutOfSight(root: string): string[] {
  const home = os.homedir();
  const shared = [path.dirname(root), home, ...SHARED_IN_HOME.map((name) => path.join(home, name))];
  const above = ancestors(path.dirname(root))
    .slice(1, 3)
    .filter((folder) => folder !== "/");
  const named = (file: string): string => {
    if (path.dirname(file) === path.dirname(root)) return path.relative(root, file);
    return isInside(home, file) ? `~/${path.relative(home, file)}` : file;
  };
  return unique([...shared, ...SHARED_ON_MACHINE, ...above].flatMap(entriesOf))
    .filter((file) => !shared.includes(file) && !isTooWide(file, root) && !/^\/(dev|proc|sys|run)$/.test(file))
    .slice(0, MAX_PATHS)
    .map(named);
}

function itemsKeptOut({ repo, contract, withheld }: TrialContext, suite: Suite): LackedItem[] {
  const available = roomEnvironment(contract.config, withheld);
  const given = { ...baseVariables(available), ...suite.env };
  const variables = Object.keys(available).filter((name) => !(name in given) && !/^(TMPDIR|PWD)$/.test(name));
  const paths = pathsOutOfSight(repo.root);
  return [...variables.map((variable) => ({ variable })), ...paths.map((file) => ({ path: file }))];
}

function sorted(items: LackedItem[]): Omit<Lacks, "network"> {
  return {
    variables: items.flatMap((item) => ("variable" in item ? [item.variable] : [])),
    paths: items.flatMap((item) => ("path" in item ? [item.path] : [])),
  };
}

function allowing(suite: Suite, items: LackedItem[]): Suite {
  const { variables, paths } = sorted(items);
  const env = Object.fromEntries(variables.map((name) => [name, `$${name}`]));
  return { ...suite, env: { ...env, ...suite.env }, readable: [...suite.readable, ...paths] };
}

/**
 * What makes tests behave otherwise outside the policy. The search stays off the network: a test that had it without
 * its variables could fall back on a database that it is not meant to touch. Null if the tests prove flaky.
 */
export async function findLacks(context: TrialContext, suite: Suite, experiment: Experiment): Promise<Lacks | null> {
  const { differences, withLess, withMore } = experiment;
  const isCutOff = context.sandbox.confinesWrites && suite.network === undefined;
  const offline: SuiteSetting = { context: outsideTrial(context), suite: { ...suite, network: false } };
  const goal = isCutOff ? await experiment.run(offline) : withMore;
  const network = !behavesAlike(differences, goal, withMore);
  if (network) {
    const again = await experiment.run(offline);
    if (behavesAlike(differences, again, withMore)) return null;
    const others = steadyDifferences(differences.keys(), [withLess], [goal, again]);
    if (others.size === 0) return { network, variables: [], paths: [] };
    differences.clear();
    for (const [id, precision] of others) differences.set(id, precision);
  }
  const settingWith = (some: LackedItem[]): SuiteSetting => ({ context, suite: allowing(suite, some) });
  const items = itemsKeptOut(context, suite);
  const variables = items.filter((item) => "variable" in item);
  const needed =
    (await experiment.search(variables, settingWith, goal)) ?? (await experiment.search(items, settingWith, goal));
  if (behavesAlike(differences, await experiment.run(settingWith([])), goal)) return null;
  // Tests that fail either way, in other words and for no cause that can be found, are left to the fixer.
  const failsEitherWay = (id: string): boolean => [withLess, withMore].every((run) => resultIn(run, id)?.failure);
  if (!network && !needed && [...differences.keys()].every(failsEitherWay)) return null;
  return { network, ...sorted(needed ?? []) };
}

/** The settings that allow what is lacking, one a line. */
export function linesFor({ network, variables, paths }: Lacks): string[] {
  const quoted = paths.map((file) => (/^[\w~./-]+$/.test(file) ? file : JSON.stringify(file)));
  return [
    network && "network: true",
    variables.length > 0 && `env: { ${variables.map((name) => `${name}: $${name}`).join(", ")} }`,
    paths.length > 0 && `readable: [${quoted.join(", ")}]`,
  ].filter((line) => line !== false);
}

export function lackRefusal({ contract }: TrialContext, suite: Suite, found: Experiment, lacks: Lacks): Refusal {
  const tests = [...found.differences.keys()].flatMap(
    (id) => (resultIn(found.withLess, id) ?? resultIn(found.withMore, id))?.name ?? [],
  );
  const who = tests.length > 0 ? listSome(tests.map((name) => `"${name}"`)) : "the runner";
  const lacking = [
    ...(lacks.network ? ["this machine's network"] : []),
    ...lacks.variables.map((name) => `the variable ${name}`),
    ...lacks.paths,
  ];
  const what = new Intl.ListFormat("en").format(lacking) || "a file outside the project, which was not found";
  const lines = lacking.length > 0 ? linesFor(lacks) : ["readable: [PATH]"];
  const isNamed = Object.hasOwn(contract.config.suites, suite.name);
  const steps = [
    isNamed ? "" : `${CONFIG_FILE} names no suite yet: \`fairgreen init\` writes them.`,
    contract.origin === "seal" || !isNamed ? "After the edit, run `fairgreen freeze`: the config is sealed." : "",
    lacks.network && lines.length === 1
      ? "With `network: false` in its place, those tests are set aside and the others are fixed."
      : "",
  ];
  return new Refusal("TESTS_LACK_ACCESS", {
    problem:
      `In suite ${suite.name}, ${who} would behave differently for code that no person has read, ` +
      `which goes without ${what}. Nothing was spent or changed.`,
    remedy: [
      `To allow it for such code too, add this to the suite in ${CONFIG_FILE}:`,
      ...lines.map((line) => `  ${line}`),
      ...steps.filter(Boolean),
    ].join("\n"),
  });
}
