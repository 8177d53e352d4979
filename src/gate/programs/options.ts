import { isAmong } from "../names.ts";

/** Option names are separated by spaces, as in "-o --output". */
export interface Syntax {
  /** Options that take a value, attached or as the next argument. */
  valued?: string;
  /** Short options whose value, if any, is attached, as in `-i.bak`. */
  attached?: string;
  /** The first operand starts another command, with options of its own. */
  stopAtOperand?: boolean;
}

export class Options {
  readonly given: { name: string; value?: string }[] = [];
  operands: string[] = [];
  /** The operands after `--`, if there is one. */
  afterDashes: string[] | undefined;

  has(names: string): boolean {
    return this.given.some(({ name }) => isAmong(names, name));
  }

  /** Git and GNU programs also take the start of a long option. */
  hasAbbreviated(names: string): boolean {
    const long = this.given.filter(({ name }) => name.startsWith("--"));
    return this.has(names) || long.some(({ name }) => names.split(" ").some((full) => full.startsWith(name)));
  }

  values(names: string): string[] {
    return this.given.flatMap(({ name, value }) => (isAmong(names, name) && value !== undefined ? [value] : []));
  }

  value(names: string): string | undefined {
    return this.values(names).at(-1);
  }
}

function optionsIn(arg: string, { valued = "", attached = "" }: Syntax): Options["given"] {
  const [, name = arg, value] = /^(-[^=]+)=(.*)$/s.exec(arg) ?? [];
  if (arg.startsWith("--") || (name.length > 2 && isAmong(valued, name))) return [{ name, value }];
  const options: Options["given"] = [];
  for (const letter of new Set(arg.slice(1))) {
    const short = `-${letter}`;
    if (isAmong(`${valued} ${attached}`, short)) {
      return [...options, { name: short, value: arg.slice(arg.indexOf(letter, 1) + 1) || undefined }];
    }
    options.push({ name: short });
  }
  return options;
}

export function parseOptions(args: string[], syntax: Syntax = {}): Options {
  const options = new Options();
  for (let at = 0; at < args.length; at += 1) {
    const arg = args[at] ?? "";
    const isOperand = arg === "-" || !arg.startsWith("-");
    if (arg === "--" || (isOperand && syntax.stopAtOperand)) {
      if (arg === "--") options.afterDashes = args.slice(at + 1);
      options.operands = options.operands.concat(options.afterDashes ?? args.slice(at));
      break;
    }
    if (isOperand) options.operands.push(arg);
    for (const option of isOperand ? [] : optionsIn(arg, syntax)) {
      if (option.value === undefined && isAmong(syntax.valued ?? "", option.name)) {
        at += 1;
        option.value = args[at];
      }
      options.given.push(option);
    }
  }
  return options;
}
