import fs from "node:fs";
import path from "node:path";
import { globSync } from "tinyglobby";
import { readText } from "../../base/files.ts";
import { digestOf } from "../../base/text.ts";
import type { Room } from "../../sandbox/room.ts";
import { jsonIn } from "../common/lines.ts";
import { ancestors, onHost } from "../common/programs.ts";
import type { ReportedError } from "../plan.ts";

/** One test program. Paths are absolute, as in the room. */
export interface Target {
  name: string;
  /** `lib`, `bin`, `test`, `example`, ... */
  kind: string;
  root: string;
  /** Whether its package has a test program with a `main` of its own. */
  mayLackHarness: boolean;
}

interface BuildMessage {
  reason: string;
  manifest_path?: string;
  executable?: string | null;
  target?: { name: string; kind: string[]; src_path: string };
  message?: {
    level: string;
    rendered: string;
    spans: { file_name: string; line_start: number; is_primary: boolean }[];
  };
}

/** What `cargo test --no-run --message-format=json` tells. */
export class CargoBuild {
  /** By the base name of the executable. */
  readonly targets = new Map<string, Target>();
  private readonly errors = new Map<string, NonNullable<BuildMessage["message"]>>();

  constructor(private readonly room: Room) {}

  add(line: string): void {
    const { executable, target, message, manifest_path: manifest } = jsonIn<BuildMessage>(line) ?? {};
    if (message?.level === "error") this.errors.set(message.rendered, message);
    if (!executable || !target || !manifest) return;
    this.targets.set(path.basename(executable), {
      name: target.name,
      kind: target.kind[0] ?? "",
      root: target.src_path,
      mayLackHarness: /\bharness\s*=\s*false/.test(readText(onHost(this.room, manifest)) ?? ""),
    });
  }

  /** The compiler's errors, if there are any. */
  error(workspace: string): ReportedError | null {
    if (this.errors.size === 0) return null;
    const spans = [...this.errors.values()].flatMap((error) => error.spans.filter((span) => span.is_primary));
    const stack = spans.map((span) => ({ file: path.resolve(workspace, span.file_name), line: span.line_start }));
    return { kind: "build", message: [...this.errors.keys()].join("\n"), stack };
  }
}

/** The folder that the compiler's and the tests' paths start from. */
export function workspaceRoot(room: Room, cwd: string): string {
  const folders = ancestors(path.join(room.root, cwd)).filter((folder) => folder.length >= room.root.length);
  const manifestIn = (folder: string): string | null => readText(onHost(room, path.join(folder, "Cargo.toml")));
  const root = folders.find((folder) => /^\s*\[workspace\b/m.test(manifestIn(folder) ?? ""));
  return root ?? folders.find(manifestIn) ?? room.root;
}

/** The file of a test such as `cart::tests::adds`: that of the innermost module which has one. */
export function fileOfTest(room: Room, { root }: Target, name: string): string {
  let [file, folder] = [root, path.dirname(root)];
  for (const module of name.split("::").slice(0, -1)) {
    folder = path.join(folder, module.replace(/^r#/, ""));
    file = [`${folder}.rs`, `${folder}/mod.rs`].find((found) => fs.existsSync(onHost(room, found))) ?? file;
  }
  return file;
}

/** Changes with the project's code that runs during a build: build scripts and procedural macros. */
export function buildCodeDigest({ hostRoot: cwd }: Room): string {
  const find = (globs: string[]): string[] => globSync(globs, { cwd, ignore: ["**/{node_modules,target}/**"] }).sort();
  const read = (file: string): string => readText(path.join(cwd, file)) ?? "";
  const files = find(["**/Cargo.toml"]).flatMap((manifest) => {
    const [folder, text] = [path.posix.dirname(manifest), read(manifest)];
    const script = /^\s*build\s*=\s*["'](.+?)["']/m.exec(text)?.[1] ?? "build.rs";
    const macros = /\bproc[-_]macro\s*=\s*true/.test(text) ? find([`${folder}/src/**/*.rs`]) : [];
    return [path.posix.join(folder, script), ...macros];
  });
  return digestOf(files.map(read).filter(Boolean));
}
