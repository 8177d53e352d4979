import path from "node:path";
import { runtimeFile } from "../../base/install.ts";
import type { CanaryWriter, Host } from "../../languages/canary.ts";
import { underFolder } from "../common/arguments.ts";
import { valuesIn } from "../common/comparison.ts";
import { planWithEvents } from "../common/event-log.ts";
import { shellArgv } from "../common/programs.ts";
import { amending, type ReportedCase, type RunRequest } from "../plan.ts";
import { cannot, RUNS_WHOLE, type Runner } from "../runner.ts";
import { rubySuites } from "./detect.ts";

function completed({ file, error, ...found }: ReportedCase): ReportedCase {
  return { ...found, file: file || null, error: error && { ...error, ...valuesIn(error.message) } };
}

export async function plan(request: RunRequest): ReturnType<Runner["plan"]> {
  const { suite, env } = request;
  const { dir, name } = path.parse(runtimeFile("fairgreen_ruby.rb"));
  const planned = planWithEvents(request, shellArgv(suite.command ?? "", suite.args), {
    // RUBYOPT has no way to quote a path with spaces.
    RUBYLIB: [env.RUBYLIB, dir].filter(Boolean).join(path.delimiter),
    RUBYOPT: `-r${name} ${env.RUBYOPT ?? ""}`.trim(),
    // Rails would hand the tests to a server that has the old source loaded.
    DISABLE_SPRING: "1",
  });
  return amending(planned, (report) => ({
    ...report,
    cases: report.cases.map(completed),
    openFiles: report.openFiles.map((open) => ({ ...open, file: open.file || null })),
  }));
}

/** A file seldom requires its framework itself, so the added code asks which one is loaded. */
function canary({ file, text, id }: Host): CanaryWriter | null {
  if (!file.endsWith(".rb")) return null;
  const head = `if defined?(::RSpec::Core::ExampleGroup) && ::RSpec.world.example_groups.any?
  ${id} = ::RSpec.describe("${id}")
  ${id}_add = ->(name, a, b) { ${id}.it(name) { expect(a).to eq(b) } }
else
  class Test${id} < (defined?(::Test::Unit::TestCase) ? ::Test::Unit::TestCase : ::Minitest::Test); end
  ${id}_add = ->(name, a, b) { Test${id}.send(:define_method, name) { assert_equal(b, a) } }
end`;
  return {
    head,
    claims: ["1 == 2", '"a" == "b"', "[1] == [2]"],
    test: (name, claim) => `${id}_add.call("${name}", ${claim.replace(" == ", ", ")})`,
    place: { at: /^__END__$/m.exec(text)?.index ?? text.length, foot: "" },
  };
}

/** The totals of RSpec, minitest and test-unit all begin with the number of tests, and then count those that did not pass. */
function passed(output: string): number[] {
  const totals = output.match(/^\d+ (examples?|runs|tests), .*\bfailures?\b.*/gm) ?? [];
  return totals.map((line) =>
    [...line.matchAll(/(\d+) (?:failure|error(?!s? occurred)|skip|pending|omission)/g)].reduce(
      (left, [, count]) => left - Number(count),
      Number.parseInt(line, 10),
    ),
  );
}

/** Any command that runs RSpec, minitest or test-unit. */
export const ruby: Runner = {
  ...RUNS_WHOLE,
  plan,
  byHand: { start: null, passed },

  detect: rubySuites,

  testFiles: ({ cwd }) => underFolder(cwd, ["{spec,test,tests}/**/*.rb"]),
  optionSyntax: null,
  steering: () => [".rspec{,-local}", ".simplecov", "{R,r}akefile{,.rb}", "rakelib/*.rake"],

  canary,
  ...cannot("inPackages", "settings", "build"),
};
