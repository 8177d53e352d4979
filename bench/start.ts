// The commands that only read, beside a Node that does nothing.
import { compare, FAIRGREEN, printRatio, run, timed } from "./measure.ts";
import { nodeProject } from "./node-project.ts";

const root = nodeProject(0);
const { id } = JSON.parse(run(root, [...FAIRGREEN, "run", "--json"]).stdout);

for (const [name = "", ...args] of [["--help"], ["runs"], ["report", id]]) {
  const comparison = await compare(
    21,
    () => timed(() => run(root, [...FAIRGREEN, name, ...args])),
    () => timed(() => run(root, [process.execPath, "-e", "0"])),
  );
  printRatio(`\`fairgreen ${name}\``, "`node -e 0`", comparison, 3);
}
