import { fileURLToPath } from "node:url";
import type { Miss, Site } from "./locator-notes.ts";
import type { BrowserPage } from "./page-view.ts";

/** One of Playwright's client objects: a frame, a page, a context. */
export interface Remote {
  _type: string;
  locator(selector: string): { locator: unknown; frameLocator(selector: string): object };
  $$eval(selector: string, read: { toString(): string }, argument: unknown): Promise<unknown>;
  mainFrame(): Remote;
  page(): BrowserPage;
}

interface Aim {
  frame: { guid: string };
  selector: string;
}

/** The parameters of a message from Playwright's client to its server, as far as they tell of locators. */
export interface CallParameters {
  selector?: string;
  expression?: string;
  strict?: boolean;
  state?: string;
  isNot?: boolean;
  expectedNumber?: number;
  locator?: Aim;
  mask?: Aim[];
}

export interface Message {
  remote: Remote;
  method: string;
  parameters: CallParameters;
  frameOf(guid: string): Remote | undefined;
}

/** One locator, as one call uses it. */
export interface Use {
  frame: Remote;
  selector: string;
  kind: Miss["use"];
  allowsSeveral: boolean;
  /** The call holds if the element is not there. */
  expectsNothing: boolean;
}

const OWN_MARK = "/* fairgreen */";

/** Runs a function on what a selector matches. Within one of the test's calls, it shows in no step or trace. */
export function look<T, A>(
  frame: Remote,
  selector: string,
  read: (elements: never[], argument: A) => T,
  argument: A,
): Promise<T> {
  // Playwright sends the text of a function, so the mark travels with it.
  const marked = Object.assign(() => {}, { toString: (): string => `${read} ${OWN_MARK}` });
  return frame.$$eval(selector, marked, argument) as Promise<T>;
}

export const isOwnLook = (parameters?: CallParameters): boolean => parameters?.expression?.endsWith(OWN_MARK) ?? false;

const ACTIONS =
  /^(click|dblclick|tap|fill|type|press|check|uncheck|selectOption|setInputFiles|hover|focus|dispatchEvent)$/;
const TEXT_READS = /^(textContent|innerText|innerHTML|ariaSnapshot|evalOnSelector|evalOnSelectorAll)$/;

function kindOf({ method, parameters }: Message): Use["kind"] {
  if (ACTIONS.test(method)) return "action";
  const readsText = method === "expect" ? /text|aria/.test(parameters.expression ?? "") : TEXT_READS.test(method);
  return readsText ? "text-check" : "check";
}

function expectsNothing({ method, parameters }: Message): boolean {
  const { expression = "", state = "", isNot = false, expectedNumber } = parameters;
  if (method !== "expect") return method === "isHidden" || /hidden|detached/.test(state);
  if (expression === "to.have.count") return (expectedNumber === 0) !== isNot;
  return /hidden|detached/.test(expression) ? !isNot : isNot && /visible|attached|viewport/.test(expression);
}

export function usesOf(message: Message): Use[] {
  const { selector, strict, expression = "", locator, mask = [] } = message.parameters;
  if (message.remote._type === "Frame" && selector) {
    const allowsSeveral = message.method === "expect" ? /count|array/.test(expression) : !strict;
    const kind = kindOf(message);
    return [{ frame: message.remote, selector, kind, allowsSeveral, expectsNothing: expectsNothing(message) }];
  }
  if (!/^(expectScreenshot|screenshot)$/.test(message.method)) return [];
  return [...(locator ? [locator] : []), ...mask].flatMap((aim): Use[] => {
    const frame = message.frameOf(aim.frame.guid);
    const use = { kind: "capture", allowsSeveral: aim !== locator, expectsNothing: false } as const;
    return frame ? [{ ...use, frame, selector: aim.selector }] : [];
  });
}

/** A stack that is formatted, and so mapped to its sources, only if it is read. */
export function stackHere(): { stack?: string } {
  const holder = {};
  Error.captureStackTrace(holder);
  return holder;
}

/** The frames in the project's own files, innermost first. */
export function sitesOf({ stack = "" }: { stack?: string }): Site[] {
  return [...stack.matchAll(/^\s+at (?:async )?(?:.*? \()?(.+?):(\d+):\d+\)?$/gm)].flatMap(([, place = "", line]) => {
    const file = place.startsWith("file:") ? fileURLToPath(place) : place;
    const isForeign = file.startsWith("node:") || /[\\/]node_modules[\\/]/.test(file) || file === __filename;
    return isForeign ? [] : [{ file, line: Number(line) }];
  });
}
