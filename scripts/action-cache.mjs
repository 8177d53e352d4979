// Tells the Action what to take from GitHub's cache, and whether it may. It runs before any build, on Node alone.
import { createHash } from "node:crypto";
import fs from "node:fs";
import path from "node:path";

const { env } = process;
const root = path.resolve(import.meta.dirname, "..");
const BUILT_FROM = ["package.json", "package-lock.json", "tsconfig.json", "scripts", "src", "web"];
const PAGE = 100;
const MAX_PAGES = 10;

const digestOf = (parts) =>
  parts.reduce((hash, part) => hash.update(part).update("\0"), createHash("sha256")).digest("hex");

function contentsOf(name) {
  const file = path.join(root, name);
  if (!fs.statSync(file).isDirectory()) return [name, fs.readFileSync(file)];
  return fs
    .readdirSync(file)
    .sort()
    .flatMap((entry) => contentsOf(`${name}/${entry}`));
}

const event = env.GITHUB_EVENT_PATH ? JSON.parse(fs.readFileSync(env.GITHUB_EVENT_PATH, "utf8")) : {};

/** Any other branch holds code that nobody has accepted, as a pull request does. */
const isOnDefaultBranch = () => env.GITHUB_REF === `refs/heads/${event.repository?.default_branch}`;

/** True too if there are more than can be checked. */
async function listsAny(what, field, filter, isSought) {
  for (let page = 1; page <= MAX_PAGES; page++) {
    const query = new URLSearchParams({ ...filter, per_page: PAGE, page });
    const response = await fetch(`${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}/actions/${what}?${query}`, {
      headers: { authorization: `Bearer ${env.FAIRGREEN_GITHUB_TOKEN}`, accept: "application/vnd.github+json" },
      signal: AbortSignal.timeout(15_000),
    });
    if (!response.ok) throw new Error(`${response.status}. Give the job \`actions: read\``);
    const { [field]: items } = await response.json();
    if (items.some(isSought)) return true;
    if (items.length < PAGE) return false;
  }
  return true;
}

/**
 * GitHub looks among a branch's own entries first, and any of its other commits could have saved one under our key.
 * The Action saves none there, so one that is found is forged. A job that still runs could save one after the look,
 * so those are asked for first. Null if there is neither.
 */
async function whyUntrusted() {
  if (isOnDefaultBranch()) return null;
  const { ref: branch = env.GITHUB_REF_NAME, sha = env.GITHUB_SHA } = event.pull_request?.head ?? {};
  const isUnderWay = (run) => run.status !== "completed" && run.head_sha !== sha;
  if (await listsAny("runs", "workflow_runs", { branch }, isUnderWay))
    return "a job of another commit of this branch may still be running";
  const isOurs = ({ key }) => /^fairgreen-/i.test(key);
  return (await listsAny("caches", "actions_caches", { ref: env.GITHUB_REF }, isOurs))
    ? "this branch may have saved an entry under Fairgreen's name"
    : null;
}

const build = digestOf([process.platform, process.arch, ...BUILT_FROM.flatMap(contentsOf)]);
const isWanted = env.FAIRGREEN_CACHE !== "false";
const why = isWanted && (await whyUntrusted().catch((error) => `it cannot be checked (${error.message})`));
if (why) console.log(`::notice title=Fairgreen::The cache is not used, since ${why}.`);

const isUsable = isWanted && !why;
const outputs = {
  restores: isUsable,
  // Other events on that branch may check out any code.
  saves: isUsable && env.GITHUB_EVENT_NAME === "push" && isOnDefaultBranch(),
  root,
  "build-key": `fairgreen-build-${build}`,
  records: isUsable ? path.join(env.RUNNER_TEMP, "fairgreen-records") : "",
  "records-key": `fairgreen-records-${digestOf([build, env.GITHUB_JOB ?? "", env.ImageOS ?? "", env.FAIRGREEN_VARIANT ?? ""])}-`,
};
fs.appendFileSync(
  env.GITHUB_OUTPUT,
  Object.entries(outputs)
    .map(([name, value]) => `${name}=${value}\n`)
    .join(""),
);
