import { createHash } from "node:crypto";
import { Git } from "../../src/repo/git.ts";

const NONE = { mode: "000000", blob: "0".repeat(40) };
const fields = (list) => list.map((field) => `${field}\0`).join("");
const hashOf = (content) => createHash("sha1").update(content).digest("hex");

/** Git's plumbing for trees and blobs, with no process. History, refs and the work tree are left to the stories. */
export class MemoryGit extends Git {
  #blobs = new Map();
  #trees = new Map();
  #indexes = new Map();
  /** The tree of the one commit. */
  head = null;

  constructor() {
    super(".");
  }

  /** A value is a text, `{ mode, text }`, or null for no file. */
  treeOf(files) {
    const entry = (file) => ({ mode: file.mode ?? "100644", blob: this.#blobOf(file.text ?? file) });
    return this.#store(Object.entries(files).flatMap(([name, file]) => (file === null ? [] : [[name, entry(file)]])));
  }

  textsOf(tree) {
    return Object.fromEntries([...this.#trees.get(tree)].map(([name, { blob }]) => [name, this.#blobs.get(blob)]));
  }

  with({ GIT_INDEX_FILE }) {
    return Object.assign(new Git("."), { bytes: async (args, options) => this.#run(args, options, GIT_INDEX_FILE) });
  }

  async bytes(args, options) {
    return this.#run(args, options);
  }

  bytesSync(args, input) {
    return this.#run(args, { input });
  }

  #blobOf(content) {
    const blob = hashOf(content);
    this.#blobs.set(blob, content.toString());
    return blob;
  }

  #store(entries) {
    const sorted = [...entries].sort(([one], [other]) => (one < other ? -1 : 1));
    const tree = hashOf(JSON.stringify(sorted));
    this.#trees.set(tree, new Map(sorted));
    return tree;
  }

  #find(name) {
    const [tree, file] = name.split(/:(.*)/);
    return file === undefined ? name : this.#trees.get(tree)?.get(file)?.blob;
  }

  /** Those that the words after `--` name, or all. */
  #entries(args) {
    const named = args.includes("--") ? args.slice(args.indexOf("--") + 1) : null;
    const all = [...this.#trees.get(args.find((word) => this.#trees.has(word)))];
    return all.filter(([name]) => !named || named.includes(name) || named.includes(`:(literal)${name}`));
  }

  #grep(args, needles) {
    const tree = args.find((word) => this.#trees.has(word));
    const sources = args.includes("-F") ? needles.map((text) => text.replace(/[^\w\s]/g, "\\$&")) : needles;
    const any = sources.join("|").replaceAll("[[:space:]]", "\\s").replaceAll("[]", "[\\]");
    const pattern = new RegExp(
      args.includes("-w") ? `(?<!\\w)(?:${any})(?!\\w)` : any,
      args.includes("-i") ? "gmi" : "gm",
    );
    return this.#entries(args).flatMap(([name, { blob }]) => {
      const hits = this.#blobs.get(blob).match(pattern) ?? [];
      return args.includes("-o")
        ? hits.map((hit) => `${tree}:${name}\0${hit}\n`)
        : hits.slice(0, 1).map(() => `${tree}:${name}\0`);
    });
  }

  #diff(from, to) {
    const [old, now] = [this.#trees.get(from), this.#trees.get(to)];
    return [...new Set([...old.keys(), ...now.keys()])].sort().flatMap((name) => {
      const [a, b] = [old.get(name) ?? NONE, now.get(name) ?? NONE];
      return a.mode === b.mode && a.blob === b.blob ? [] : [`:${a.mode} ${b.mode} ${a.blob} ${b.blob} M`, name];
    });
  }

  #run(args, { input = "" } = {}, index = null) {
    const lines = () => input.split("\n").filter(Boolean);
    const batch = (blob, text = this.#blobs.get(blob)) =>
      text === undefined ? "? missing\n" : `${blob} blob ${Buffer.byteLength(text)}\n${text}\n`;
    const commands = {
      "cat-file": () =>
        lines()
          .map((name) => batch(this.#find(name)))
          .join(""),
      "diff-tree": () => fields(this.#diff(...args.slice(-2))),
      "for-each-ref": () => "",
      grep: () => this.#grep(args, lines()).join(""),
      "hash-object": () => this.#blobOf(input),
      "ls-tree": () => fields(this.#entries(args).map(([name, { mode, blob }]) => `${mode} blob ${blob}\t${name}`)),
      "read-tree": () => void this.#indexes.set(index, new Map(this.#trees.get(args[1]))),
      "rev-parse": () => (args[1] === "HEAD" ? `c\n${this.head}\nrefs/heads/main` : this.#find(args.at(-1))),
      "update-index": () => {
        for (const [, mode, blob, name] of input.matchAll(/(\d+) (\w+)\t([^\0]+)/g)) {
          if (mode === "0") this.#indexes.get(index).delete(name);
          else this.#indexes.get(index).set(name, { mode, blob });
        }
      },
      "write-tree": () => this.#store(this.#indexes.get(index)),
    };
    const command = commands[args.find((word) => !word.startsWith("-"))];
    if (!command) throw new Error(`git ${args.join(" ")} needs a story.`);
    return Buffer.from(command() ?? "");
  }
}
