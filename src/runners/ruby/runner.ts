import type { CanaryWriter, Host } from "../../languages/canary.ts";
import { underFolder } from "../common/arguments.ts";
import { noVersions } from "../common/versions.ts";
import { cannot, type Runner } from "../runner.ts";
import { rubySuites } from "./detect.ts";
import { plan } from "./plan.ts";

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
  plan,
  byHand: { start: null, passed },
  versions: noVersions,

  detect: rubySuites,

  testFiles: ({ cwd }) => underFolder(cwd, ["{spec,test,tests}/**/*.rb"]),
  optionSyntax: null,
  steering: () => [".rspec{,-local}", ".simplecov", "{R,r}akefile{,.rb}", "rakelib/*.rake"],

  canary,
  startsAlone: 0,

  ...cannot(
    "standby",
    "downloads",
    "inPackages",
    "warnings",
    "settings",
    "frozenBy",
    "build",
    "manifests",
    "inlineTests",
  ),
  ...cannot("reorder", "repeat", "snapshots", "waitsMs"),
};
