import { clip, decodeText } from "../../base/text.ts";
import { diffTrees } from "../../repo/trees.ts";
import { findAudit } from "../../store/audit.ts";
import { pageCampaigns } from "../campaigns.ts";
import type { HealTask } from "../proposer.ts";
import { earlierTrees, isProduct } from "../renames/history.ts";

const MAX_FILES = 40;
const MAX_FILE_LENGTH = 4000;
const MAX_DIFF_LENGTH = 16_000;
const MAX_REJECTIONS = 3;

async function productDiff(task: HealTask): Promise<string> {
  const { context, tree } = task;
  for (const earlier of await earlierTrees(task)) {
    const changes = await diffTrees(context.repo, earlier, tree);
    const files = changes.map(({ path }) => path).filter((file) => isProduct(context, file));
    if (files.length === 0) continue;
    const diff = ["--literal-pathspecs", "diff-tree", "-r", "-p", "-M", "--no-ext-diff", "--no-textconv", "--no-color"];
    const paths = files.slice(0, MAX_FILES);
    const patch = await context.repo.git.bytes([...diff, earlier, tree, "--", ...paths]);
    const parts = decodeText(patch)
      .split(/^(?=diff --git )/m)
      .map((part) => clip(part, MAX_FILE_LENGTH));
    const more = files.length > paths.length ? `\nAnd ${files.length - paths.length} more files.` : "";
    return `What changed in the product since the tests passed, or else in its last change:\n${clip(parts.join(""), MAX_DIFF_LENGTH)}${more}`;
  }
  return "";
}

async function rejections({ store, tests }: HealTask): Promise<string[]> {
  const { items } = await pageCampaigns(store, { limit: MAX_REJECTIONS, state: "rejected", tests, drafts: "too" });
  return items.map(({ campaign: { reason, proposal } }) => {
    const diff = clip(proposal?.files.map((file) => file.diff).join("") ?? "", MAX_FILE_LENGTH);
    return `A person rejected an earlier proposal, and said: ${reason}\n${diff}`;
  });
}

/** What a person who took up this failure would look at first. */
export async function backgroundOf(task: HealTask): Promise<string[]> {
  const { label, id } = task.cluster;
  const reason = (await findAudit(task.store, `triage ${label}`, id))?.reason;
  return [
    reason ? `The person who labelled it ${label} said: ${reason}` : "",
    ...(await rejections(task)),
    await productDiff(task),
  ];
}
