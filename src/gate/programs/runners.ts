import { ALL_FACTS } from "../../runners/facts.ts";
import { linkStatOf } from "../disk.ts";
import { isKnown } from "../effects.ts";
import { isAmong } from "../names.ts";
import type { Program, ProgramCall, Programs } from "./invocation.ts";

const UPDATE_OPTION =
  /^--?((test-)?update-?(snapshots?|goldens?|expected|baselines?)|snapshot-update|force-regen|regen-all|snapshot-upd\w*|inline-snapshot=.{0,40}(fix|create|update|trim).*)(=(?!none|false|missing).*)?$/i;
const UPDATE_VARIABLES =
  "UPDATE_SNAPSHOT UPDATE_SNAPSHOTS SNAPSHOT_UPDATE UPDATE_GOLDEN UPDATE_SNAPS UPDATE_EXPECT INSTA_UPDATE TAP_SNAPSHOT";
const REPORT_OPTIONS = "--junitxml --junit-xml --outputFile --log-file --test-reporter-destination";

const SETTING_OPTIONS = "-c --config -r --root --rootDir --dir -t --testNamePattern -k -g --grep --reporter --require";
const TEST_FILE = /(test|spec)[^/]*\.\w+$|\.(test|spec)$/i;

/** The test files and folders that a run is kept to; else the folder that it runs in. A bare word may be a verb. */
function testsNamed(call: ProgramCall): string[] {
  const { operands } = call.options({ valued: `${SETTING_OPTIONS} ${REPORT_OPTIONS}` });
  const named = operands
    .map((operand) => operand.replace(/::.*|:\d+$|\/\.\.\.$/, ""))
    .filter((name) => TEST_FILE.test(name) || name.includes("/") || name === "." || !isKnown(name));
  return (named.length > 0 ? named : ["."]).flatMap((name) => {
    if (linkStatOf(call.path(name)) ?? call.script(name)) return [call.path(name)];
    // A name that is no file is a filter. A plain one matches the paths that hold it.
    const isPlain = TEST_FILE.test(name) && /^[\w./-]+$/.test(name);
    const tests = call.ground.frozenAt(call.ground.root);
    return isPlain ? tests.filter((file) => file.toLowerCase().includes(name.toLowerCase())) : [call.cwd];
  });
}

/** `own` lists the words that mean an update to this runner alone. */
export function checkRunner(call: ProgramCall, own = ""): void {
  const spelled = (arg: string): string =>
    /^-[bio]{0,3}u[bio]{0,3}$/.test(arg) ? "-u" : arg.replace(/=(true|all|new|1)$/, "");
  const isOwn = (arg: string): boolean => own !== "" && isAmong(own, spelled(arg));
  const isSet = (name: string): boolean => !/^(|0|no|false)$/.test(call.scope.variables.get(name)?.[0] ?? "");
  const added = call.scope.variables.get("PYTEST_ADDOPTS")?.[0]?.split(" ") ?? [];
  const word =
    [...call.args, ...added].find((arg) => UPDATE_OPTION.test(arg) || isOwn(arg)) ??
    UPDATE_VARIABLES.split(" ").find(isSet);
  if (word !== undefined) for (const path of testsNamed(call)) call.emit({ kind: "record", path, word });
  call.write(call.options({ valued: REPORT_OPTIONS }).values(REPORT_OPTIONS));
}

function runner(own?: string): Program {
  return (call) => checkRunner(call, own);
}

function pytest(call: ProgramCall): void {
  const mode = call.options({ valued: "--inline-snapshot --basetemp" });
  const joined = mode.values("--inline-snapshot").map((value) => `--inline-snapshot=${value}`);
  checkRunner(call.movedTo(".", [...call.args, ...joined]), "--accept");
  // Pytest empties this folder before it starts.
  call.remove(mode.values("--basetemp"), "swept");
}

export const RUNNERS: Programs = {
  ...Object.fromEntries(
    ALL_FACTS.flatMap(({ updateWords }) => Object.entries(updateWords)).map(([programs, own]) => [
      programs,
      runner(own),
    ]),
  ),
  "pytest py.test": pytest,
  go: (call) => call.args[0] === "test" && checkRunner(call, "-update --update"),
  cargo: (call) => checkRunner(call, call.args.includes("insta") ? "accept approve review --accept" : "--bless"),
};
