import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { closest, distance } from "fastest-levenshtein";
import { parse } from "unbash";
import { Refusal } from "../../base/refusal.ts";
import { CLIENTS } from "../../clients/client.ts";
import { command } from "../../clients/common/command.ts";
import type { Driver } from "../../clients/driver.ts";
import { CLIENT_NAMES } from "../../clients/facts.ts";
import { findOnPath } from "../../runners/common/programs.ts";

const DRIVERS = new Map<string, Driver | null>(CLIENT_NAMES.map((name) => [name, CLIENTS[name].driver]));
const FIXER_NAMES = ["rules", "model", ...CLIENT_NAMES.filter((name) => DRIVERS.get(name))];

export interface OutsideAgent {
  /** The program's name, without its folder. */
  name: string;
  program: string;
  /** What the person wrote after the program, for the shell. */
  rest: string;
  driver: Driver;
}

function unknownFixer(problem: string): Refusal {
  const remedy = `--fixer takes ${FIXER_NAMES.join(", ")}, or a command whose program is on PATH or given by its path.`;
  return new Refusal("FIXER_UNKNOWN", { problem, remedy });
}

function locate(word: string, root: string): string | undefined {
  if (!word.includes("/")) return findOnPath(word, process.env);
  const file = path.resolve(root, word.replace(/^~(?=\/)/, os.homedir()));
  return fs.existsSync(file) ? file : undefined;
}

/** What `--fixer` names. A path starts at `root`. */
export function findAgent(text: string, root: string): OutsideAgent {
  const [first, ...others] = parse(text).commands;
  const only = others.length === 0 ? first?.command : undefined;
  const word = only?.type === "Command" && only.prefix.length === 0 ? only.name : undefined;
  if (!word?.value) throw unknownFixer(`"${text}" is not one program with its arguments.`);
  const name = path.basename(word.value);
  const rest = text.slice(word.end).trim();
  const driver = DRIVERS.get(name);
  const program = locate(word.value, root);
  if (driver && !program) {
    throw new Refusal("FIXER_UNAVAILABLE", {
      problem: `${name} is not installed: there is no ${word.value}${word.value === name ? " on PATH" : ""}.`,
      remedy: `Install it and log in, or give its path, as in --fixer node_modules/.bin/${name}.`,
    });
  }
  const nearest = closest(text, FIXER_NAMES);
  // A slip can name another program, as `code` does.
  if (!program || distance(text, nearest) === 1) {
    const guess = distance(text, nearest) <= 2 ? ` Did you mean "${nearest}"?` : "";
    throw unknownFixer(`There is no fixer "${word.value}".${guess}`);
  }
  return { name, program, rest, driver: driver ?? command };
}
