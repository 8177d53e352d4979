// Preloaded into Playwright's workers. It listens where the client sends its calls to the server, since no public
// interface tells of locators. If that place is not found, nothing is noted and the tests run as they would.
// Each step is an `attempt`, since nothing that goes wrong here may reach a test.

import fs from "node:fs";
import { createRequire } from "node:module";
import path from "node:path";
import { attempt } from "../../../base/attempt.ts";
import {
  type CallParameters,
  isOwnLook,
  type Message,
  type Remote,
  sitesOf,
  stackHere,
  usesOf,
} from "./locator-calls.ts";
import {
  AS_ATTACHMENTS,
  NOTES_VARIABLE,
  SABOTAGE_VARIABLE,
  type Sabotage,
  type Site,
  VIEW_VARIABLE,
} from "./locator-notes.ts";
import { breakOf } from "./locator-sabotage.ts";
import { LocatorWatch, type TestInfo } from "./locator-watch.ts";
import { type BrowserPage, PageViewer } from "./page-view.ts";
import { linksOf, type SelectorLink } from "./selector-links.ts";

interface BrowserReply {
  page?: { _object: Remote & BrowserPage };
  matches?: boolean;
  errorMessage?: string;
}

interface BrowserConnection {
  _objects: Map<string, Remote>;
  sendMessageToServer(
    remote: Remote,
    method: string,
    parameters: CallParameters,
    ...rest: unknown[]
  ): Promise<BrowserReply>;
}

type LocatorMaker = (...given: unknown[]) => { _selector: string };

const MAX_ORIGINS = 5000;
const MAX_ERROR_LENGTH = 300;
const folder = process.env[NOTES_VARIABLE];
const entry = process.argv[1] ?? "";
const isWorker = /playwright[\\/](test[\\/])?lib[\\/](worker[\\/]workerProcessEntry|common[\\/]process)\.js$/.test(
  entry,
);

/** Where each link was last written, by the selector that ends in it. */
const origins = new Map<string, { stack?: string }>();
const patched = new WeakSet<object>();
const viewers = new WeakMap<BrowserPage, PageViewer | undefined>();
let watch: LocatorWatch | null = null;

function noteOrigin(selector: string): void {
  if (origins.size >= MAX_ORIGINS) origins.clear();
  origins.set(linksOf(selector).at(-1)?.selector ?? "", stackHere());
}

/** Every `getBy` method ends in the `locator` method of one of these three classes. */
function noteOrigins(frame: Remote): void {
  if (patched.has(Object.getPrototypeOf(frame))) return;
  const locator = frame.locator("html");
  for (const sample of [frame, locator, locator.frameLocator("iframe")]) {
    const prototype: { locator: LocatorMaker } = Object.getPrototypeOf(sample);
    const make = prototype.locator;
    patched.add(prototype);
    prototype.locator = function (...given: unknown[]): ReturnType<LocatorMaker> {
      const made = make.apply(this, given);
      attempt(() => noteOrigin(made._selector));
      return made;
    };
  }
}

/** A test's status is final only when the next one has begun, or the worker ends. */
function writeNotes(): void {
  if (watch && folder && folder !== AS_ATTACHMENTS)
    fs.appendFileSync(path.join(folder, `${process.pid}.jsonl`), `${JSON.stringify(watch.notes())}\n`);
}

/** A report takes a test's attachments only until its end, so they are made when its page is closed. */
async function beforeClose(test: LocatorWatch): Promise<void> {
  await test.beforeClose((page) => viewers.get(page));
  const attach = (): number =>
    test.info.attachments.push({
      name: AS_ATTACHMENTS,
      contentType: "application/json",
      body: Buffer.from(JSON.stringify(test.notes())),
    });
  if (folder === AS_ATTACHMENTS) attempt(attach);
}

function watchOf(info: TestInfo): LocatorWatch {
  if (watch?.info === info) return watch;
  writeNotes();
  watch = new LocatorWatch(info);
  return watch;
}

function install(): void {
  const load = createRequire(entry);
  const connection: BrowserConnection = load("playwright-core")._connection;
  const prototype: BrowserConnection = Object.getPrototypeOf(connection);
  const send = prototype.sendMessageToServer;
  const sabotage: Sabotage | null = JSON.parse(process.env[SABOTAGE_VARIABLE] ?? "null");
  const currentTest = (): TestInfo => load("playwright/test").test.info();

  function follow(page: BrowserPage): void {
    watchOf(currentTest()).page = page;
    if (viewers.has(page)) return;
    viewers.set(page, process.env[VIEW_VARIABLE] ? new PageViewer(page) : undefined);
    page.on("pageerror", (error) =>
      attempt(() => watchOf(currentTest()).pageErrors.add(`${error}`.slice(0, MAX_ERROR_LENGTH))),
    );
  }

  function intercept(
    message: Message,
    forward: (parameters?: CallParameters) => Promise<BrowserReply>,
  ): Promise<BrowserReply> | null {
    const { remote, method, parameters } = message;
    if (method === "close" && watch) return beforeClose(watch).then(() => forward());
    if (watch?.isViewing) return null;
    if (remote._type === "Frame") noteOrigins(remote);
    const uses = usesOf(message);
    if (uses.length === 0 && method !== "expectScreenshot") return null;
    const test = watchOf(currentTest());
    attempt(() => uses[0] && follow(uses[0].frame.page()));
    const caller = stackHere();
    const sitesOfLink = (link: SelectorLink): Site[] => [
      ...sitesOf(origins.get(link.selector) ?? {}),
      ...sitesOf(caller),
    ];
    if (sabotage) {
      const sites = [...uses.flatMap(({ selector }) => linksOf(selector).flatMap(sitesOfLink)), ...sitesOf(caller)];
      const damage = breakOf(sabotage, message, uses, sites);
      if (!damage) return null;
      test.broken.add(damage.what);
      return damage.prepare().then((changed) => (changed ? forward(changed) : {}));
    }
    const ended = test.follow(uses, sitesOfLink);
    const reply = forward();
    // In older releases a failed assertion is a reply like any other.
    const hasFailed = ({ matches, errorMessage }: BrowserReply = {}): boolean =>
      errorMessage !== undefined || (method === "expect" && matches === parameters.isNot);
    reply.then(hasFailed, () => true).then((failed) => attempt(() => ended(failed)));
    return reply;
  }

  prototype.sendMessageToServer = function (remote, method, parameters, ...rest): Promise<BrowserReply> {
    const forward = (changed = parameters): Promise<BrowserReply> => send.call(this, remote, method, changed, ...rest);
    if (isOwnLook(parameters)) return forward();
    const frameOf = (guid: string): Remote | undefined => this._objects.get(guid);
    const reply = attempt(() => intercept({ remote, method, parameters, frameOf }, forward)) ?? forward();
    // A page object makes its locators before the first call to its page.
    const greet = ({ page }: BrowserReply): void => {
      if (page) noteOrigins(page._object.mainFrame());
      if (page) follow(page._object);
    };
    if (method === "newPage") reply.then(greet).catch(() => {});
    return reply;
  };
  process.on("exit", () => attempt(writeNotes));
}

// By then the worker has loaded Playwright in its own order.
if (folder && isWorker) setImmediate(() => attempt(install));
