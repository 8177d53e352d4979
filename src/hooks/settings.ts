import { isDeepStrictEqual } from "node:util";
import { applyEdits, type FormattingOptions, type JSONPath, modify } from "jsonc-parser";
import { Refusal } from "../base/refusal.ts";
import { CLIENTS } from "../clients/client.ts";
import { launcher } from "../clients/common/launcher.ts";
import { CLIENT_FACTS, type ClientName, hookOwner } from "../clients/facts.ts";
import { isOurHook, parseSettings } from "../contract/hook-settings.ts";
import { timeoutFor } from "./deadline.ts";

type Hooks = Record<string, unknown>;

const BOM = "\uFEFF";

const isTable = (value: unknown): value is Hooks => typeof value === "object" && !!value && !Array.isArray(value);

/** A settings file that is edited in place, so that its comments and layout stay. */
class SettingsText {
  private readonly bom: string;
  private readonly formattingOptions: FormattingOptions;
  private body: string;

  constructor(
    private readonly file: string,
    text: string,
  ) {
    this.bom = text.startsWith(BOM) ? BOM : "";
    this.body = text.slice(this.bom.length).trim() === "" ? "{}\n" : text.slice(this.bom.length);
    const indent = /^[ \t]+(?=")/m.exec(this.body)?.[0] ?? "  ";
    const insertSpaces = !indent.includes("\t");
    this.formattingOptions = { insertSpaces, tabSize: insertSpaces ? indent.length : 4 };
  }

  get text(): string {
    return this.bom + this.body;
  }

  refuse(problem: string): Refusal {
    return new Refusal("HOOK_SETTINGS_INVALID", {
      problem: `${this.file} ${problem}, so it was left as it is.`,
      remedy: "Correct it, then run this again.",
    });
  }

  read(): { settings: Hooks; hooks: Hooks } {
    const settings = parseSettings(this.body);
    if (!settings) throw this.refuse("is not a JSON object");
    const { hooks = {} } = settings;
    if (!isTable(hooks)) throw this.refuse("has a `hooks` that is no object");
    return { settings, hooks };
  }

  /** Undefined removes. */
  set(path: JSONPath, value: unknown): void {
    this.body = applyEdits(this.body, modify(this.body, path, value, { formattingOptions: this.formattingOptions }));
  }

  /** Removes our hooks from a list, and the list if they were all of it. A person may have put theirs beside ours. */
  removeOurs(path: JSONPath, list: unknown[]): void {
    const handlersOf = (entry: unknown): unknown[] =>
      isTable(entry) && Array.isArray(entry.hooks) ? entry.hooks : [entry];
    const isAllOurs = (entry: unknown): boolean => isOurHook(entry) && handlersOf(entry).every(isOurHook);
    if (list.length > 0 && list.every(isAllOurs)) {
      this.set(path, undefined);
      return;
    }
    for (const [index, entry] of [...list.entries()].reverse()) {
      if (isAllOurs(entry)) this.set([...path, index], undefined);
      else if (isOurHook(entry)) this.removeOurs([...path, index, "hooks"], handlersOf(entry));
    }
  }
}

function requireOurPlugin(file: string, text: string | null): void {
  if (text === null || isOurHook(text)) return;
  throw new Refusal("HOOK_SETTINGS_INVALID", {
    problem: `${file} is not Fairgreen's plugin, so it was left as it is.`,
    remedy: "Rename it, then run this again.",
  });
}

/** The text of the client's settings file with Fairgreen's hooks in it. Null is no file. */
export function withHooks(client: ClientName, text: string | null): string {
  const registration = CLIENTS[client].hooks;
  if ("plugin" in registration) {
    requireOurPlugin(CLIENT_FACTS[client].hookFile, text);
    return registration.plugin;
  }
  const file = new SettingsText(CLIENT_FACTS[client].hookFile, text ?? "");
  const { settings, hooks } = file.read();
  for (const [key, value] of Object.entries(registration.header)) {
    if (!(key in settings)) file.set([key], value);
  }
  for (const [event, moment] of Object.entries(registration.events)) {
    const entry = registration.entry(launcher(hookOwner(client), moment), timeoutFor(moment), moment);
    const list = hooks[event] ?? [];
    if (!Array.isArray(list)) throw file.refuse(`has a \`hooks.${event}\` that is no list`);
    if (isDeepStrictEqual(JSON.parse(JSON.stringify(list.filter(isOurHook))), [entry])) continue;
    file.removeOurs(["hooks", event], list);
    file.set(["hooks", event, -1], entry);
  }
  return file.text;
}

/** The events that an install would register, and that these settings do not. */
export function missingEvents(client: ClientName, text: string): string[] {
  const registration = CLIENTS[client].hooks;
  if ("plugin" in registration) return [];
  const hooks = parseSettings(text)?.hooks;
  return Object.keys(registration.events).filter((event) => !(isTable(hooks) && isOurHook(hooks[event] ?? null)));
}

/** The text without Fairgreen's hooks; null if nothing else is in it. */
export function withoutHooks(client: ClientName, text: string): string | null {
  if (!isOurHook(text)) return text;
  const registration = CLIENTS[client].hooks;
  if ("plugin" in registration) return null;
  const file = new SettingsText(CLIENT_FACTS[client].hookFile, text);
  for (const [event, list] of Object.entries(file.read().hooks)) {
    if (Array.isArray(list)) file.removeOurs(["hooks", event], list);
  }
  if (Object.keys(file.read().hooks).length === 0) file.set(["hooks"], undefined);
  const isBare = file.text.replace(/\s/g, "") === JSON.stringify(registration.header);
  return isBare ? null : file.text;
}
