import fs from "node:fs";
import path from "node:path";
import { unique } from "../../base/lists.ts";
import { type FoundSuite, foldersWith, outermost, type ProjectTree, suiteIn } from "../common/project-tree.ts";

const SPEC = /^spec\/.*_spec\.rb$/;
const TEST = /^tests?\/(.*\/)?((test|tc|spec)_[^/]*|[^/]*_(test|spec))\.rb$/;
const HELPER = /(^|\/)(test|spec)_helper\.rb$/;
const STARTS_RUBY = /\b(rspec|rake|rails|ruby)\b/;
const TEST_TASK = /TestTask\.(?:new|create)\b[ (]*(?:[:"'](\w+)|(\w+):)?/g;

/** Has the tests of these folders loaded, as a Rakefile would. */
function loadingAll(files: string[]): string {
  const folders = unique(files.map((file) => file.split("/", 1)[0]));
  const glob = `{${folders}}/**/{test_*,tc_*,spec_*,*_test,*_spec}.rb`;
  return `ruby -Ilib -I${folders.join(":")} -e 'Dir["${glob}"].sort.each { |file| require "./#{file}" }'`;
}

function rakeTask(rakefile: string): string | undefined {
  const named = [...rakefile.matchAll(TEST_TASK)].map(([, symbol, key]) => symbol ?? key ?? "test");
  const hasUsual = named.includes("test") || /\bHoe\.spec\b|^task[ (]+(:test\b|test:|["']test["'])/m.test(rakefile);
  // The name of a task in a namespace is more than its own.
  return hasUsual ? "test" : /^\s*namespace\b/m.test(rakefile) ? undefined : named[0];
}

function suitesIn(project: ProjectTree, cwd: string): FoundSuite[] {
  const prefix = cwd === "." ? "" : `${cwd}/`;
  const files = project.paths.filter((file) => file.startsWith(prefix)).map((file) => file.slice(prefix.length));
  const read = (file = ""): string => project.read(prefix + file) ?? "";
  const specs = files.filter((file) => SPEC.test(file));
  const tests = files.filter((file) => TEST.test(file) && !HELPER.test(file));
  const declared = ["Gemfile", files.find((file) => /^[^/]+\.gemspec$/.test(file))].map(read).join("\n");
  const areMinitests = /require\W+minitest/.test(read("spec/spec_helper.rb") + read(specs[0]));
  const namesRspec = files.includes(".rspec") || /["']rspec/.test(declared);
  const hasRspec = specs.length > 0 && (namesRspec || (!areMinitests && tests.length === 0));
  const others = [...tests, ...(areMinitests && !hasRspec ? specs : [])];

  // Bundler leaves a lockfile once it has installed the gems, though a library keeps it out of git.
  const isBundled = files.includes("Gemfile.lock") || fs.existsSync(path.join(project.root, cwd, "Gemfile.lock"));
  const bundled = (command: string): string => (isBundled ? `bundle exec ${command}` : command);
  const task = rakeTask(read("Rakefile"));
  const isRails = files.includes("bin/rails") && files.includes("config/application.rb");
  const testCommand = isRails ? "bin/rails test" : bundled(task ? `rake ${task}` : loadingAll(others));
  return [
    ...(hasRspec ? [suiteIn(cwd, "rspec", { runner: "ruby", command: bundled("rspec") })] : []),
    ...(others.length > 0 ? [suiteIn(cwd, "ruby", { runner: "ruby", command: testCommand })] : []),
  ];
}

export function rubySuites(project: ProjectTree, found: readonly FoundSuite[]): FoundSuite[] {
  if (found.some(({ suite }) => STARTS_RUBY.test(suite.command ?? ""))) return [];
  // Beside another language's tests, only a Gemfile shows that these are the project's own.
  const folders =
    found.length > 0
      ? foldersWith(project, "Gemfile")
      : unique([".", ...["Gemfile", "Rakefile", ".rspec"].flatMap((name) => foldersWith(project, name))]);
  const suites = new Map(folders.map((cwd) => [cwd, suitesIn(project, cwd)]));
  return outermost(folders, (cwd) => Boolean(suites.get(cwd)?.length)).flatMap((cwd) => suites.get(cwd) ?? []);
}
