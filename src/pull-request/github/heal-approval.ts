import { Refusal } from "../../base/refusal.ts";
import type { IssueComment, ReviewThread } from "../../forges/github/review-thread.ts";
import type { Git } from "../../repo/git.ts";
import { REMOTE } from "../../repo/remote.ts";
import { commitOfTree } from "../../repo/trees.ts";
import { plain } from "../../runs/reports/markdown.ts";
import { DIGEST, LABEL_PREFIX } from "../approval.ts";
import { COMMENT_MARK, tickedCommit, unticked, withoutBox } from "./heal-comment.ts";
import { DIGEST_TRAILER } from "./heal-offer.ts";

/** Where an offered commit waits. It is no branch, so it starts no workflow, and a fork cannot write it. */
export const offerRef = (number: number): string => `refs/fairgreen/pull/${number}`;

export interface CommentEdit {
  comment: IssueComment;
  /** Who made the edit. */
  sender: { login: string };
  changes?: { body?: { from: string } };
}

/** Returns the commit as it was pushed. It runs none of the branch's code. */
async function pushApproved(git: Git, thread: ReviewThread, offered: string, login: string): Promise<string> {
  const { state, head } = await thread.read();
  if (thread.isFork(head))
    throw new Refusal("APPROVAL_ON_FORK", {
      problem: "This pull request comes from a fork.",
      remedy: "Its author can apply the patch in the heal job's summary.",
    });
  if (!(await thread.mayWrite(login)))
    throw new Refusal("APPROVAL_NOT_ALLOWED", {
      problem: `${login} may not write to this repository.`,
      remedy: "Ask a maintainer to tick the box.",
    });
  const ref = offerRef(thread.number);
  await git.bytes(["fetch", "--quiet", "--no-tags", "--depth=2", REMOTE, `+${ref}:${ref}`], { allow: [128] });
  const format = "--format=%H%x00%P%x00%T%x00%B%x00";
  const [commit, parent, tree = "", message = ""] = await git.fields(
    ["show", "--no-patch", "--no-show-signature", format, ref, "--"],
    { allow: [128] },
  );
  if (state !== "open" || commit !== offered || parent !== head.sha)
    throw new Refusal("APPROVAL_STALE", {
      problem: "The pull request has moved on since this commit was offered.",
      remedy: "Wait for the new run's comment.",
    });
  const signed = `${message.trimEnd()}${message.includes(DIGEST_TRAILER) ? "\n" : "\n\n"}Approved-by: ${login}\n`;
  const approved = await commitOfTree({ git }, tree, signed, parent);
  const digest = new RegExp(`^${DIGEST_TRAILER}: (.*)`, "m").exec(message)?.[1] ?? "";
  // The label comes first, since the gate reads it from the event of the push.
  if (DIGEST.test(digest)) await thread.addLabel(LABEL_PREFIX + digest);
  const branch = `refs/heads/${head.ref}`;
  await git.bytes([
    "push",
    "--quiet",
    "--atomic",
    `--force-with-lease=${branch}:${parent}`,
    REMOTE,
    `${approved}:${branch}`,
    `:${ref}`,
  ]);
  return approved;
}

/** A tick in the comment's box. Any other edit of any comment is passed over. */
export async function approveOffer(
  git: Git,
  thread: ReviewThread,
  { comment, sender, changes }: CommentEdit,
): Promise<string> {
  const offered = tickedCommit(comment.body);
  if (!offered || !changes?.body || tickedCommit(changes.body.from) === offered) return "No box was ticked.";
  const own = await thread.findComment(COMMENT_MARK);
  if (own?.id !== comment.id) return "That comment is not Fairgreen's.";
  try {
    const pushed = await pushApproved(git, thread, offered, sender.login);
    await thread.saveComment(
      withoutBox(comment.body, `**Approved** by ${plain(sender.login)}, and pushed as ${pushed}.`),
      own,
    );
    return `Pushed ${pushed}.`;
  } catch (error) {
    // A later run may have put its own offer there meanwhile.
    if (tickedCommit(own.body) === offered) await thread.saveComment(unticked(own.body), own);
    throw error;
  }
}
