import { forEachChild, parse, type SyntaxNode } from "unbash";
import { absolute } from "../disk.ts";
import type { Effect } from "../effects.ts";
import type { Ground } from "../ground.ts";

export function shellEffects(command: string, cwd: string, _ground: Ground): Effect[] {
  const effects: Effect[] = [];
  function visit(node: SyntaxNode): void {
    if (node.type === "Redirect" && node.operator.includes(">") && node.target) {
      effects.push({ kind: "write", path: absolute(cwd, node.target.value) });
    }
    if (node.type === "Command") {
      const args = node.args.map((arg) => (arg.type === "Word" ? arg.value : arg.text));
      const paths = args.filter((arg) => !arg.startsWith("-")).map((arg) => absolute(cwd, arg));
      for (const path of paths) {
        if (node.name?.value === "rm") effects.push({ kind: "remove", path, how: "named" });
        if (node.name?.value === "sed" && args.includes("-i")) effects.push({ kind: "write", path });
      }
    }
    forEachChild(node, visit);
  }
  visit(parse(command));
  return effects;
}
