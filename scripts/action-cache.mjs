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

/** Any other branch holds code that nobody has accepted, as a pull request does. */
function isOnDefaultBranch() {
  const event = env.GITHUB_EVENT_PATH ? JSON.parse(fs.readFileSync(env.GITHUB_EVENT_PATH, "utf8")) : {};
  return env.GITHUB_REF === `refs/heads/${event.repository?.default_branch}`;
}

/**
 * GitHub looks among a branch's own entries first, and any of its earlier commits could have saved one under
 * our key. The Action saves none there, so one that is found is forged. Null if there is none.
 */
async function whyUntrusted() {
  if (isOnDefaultBranch()) return null;
  for (let page = 1; page <= MAX_PAGES; page++) {
    const query = new URLSearchParams({ ref: env.GITHUB_REF, per_page: PAGE, page });
    const response = await fetch(`${env.GITHUB_API_URL}/repos/${env.GITHUB_REPOSITORY}/actions/caches?${query}`, {
      headers: { authorization: `Bearer ${env.FAIRGREEN_GITHUB_TOKEN}`, accept: "application/vnd.github+json" },
      signal: AbortSignal.timeout(15_000),
    });
    if (!response.ok) return `its entries cannot be listed (${response.status}). Give the job \`actions: read\``;
    const { actions_caches: entries } = await response.json();
    if (entries.some(({ key }) => /^fairgreen-/i.test(key)))
      return "this branch has saved an entry under Fairgreen's name";
    if (entries.length < PAGE) return null;
  }
  return "this branch has too many entries to check";
}

const isWanted = env.FAIRGREEN_CACHE !== "false";
const why = isWanted && (await whyUntrusted().catch((error) => `its entries cannot be listed (${error.name})`));
if (why) console.log(`::notice title=Fairgreen::The cache is not used, since ${why}.`);

const isUsable = isWanted && !why;
const build = digestOf([process.platform, process.arch, ...BUILT_FROM.flatMap(contentsOf)]);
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
