import { Git, OWN_IDENTITY } from "./git.ts";

/** Commits all of a folder of our own, made a repository if need be, whatever the person's git settings are. */
export async function commitScratchRepo(root: string): Promise<void> {
  const git = new Git(root, OWN_IDENTITY);
  await git.text(["init", "--quiet", "--template="]);
  await git.text(["add", "--all"]);
  await git.text(["commit", "--quiet", "--no-gpg-sign", "--allow-empty", "--message", "Start"]);
}
