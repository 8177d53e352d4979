import { Git, OWN_IDENTITY } from "./git.ts";

/** Makes a folder of our own a repository with one commit, whatever the person's git settings are. */
export async function commitScratchRepo(root: string): Promise<void> {
  const git = new Git(root, OWN_IDENTITY);
  await git.text(["init", "--quiet", "--template="]);
  await git.text(["add", "--all"]);
  await git.text(["commit", "--quiet", "--no-gpg-sign", "--message", "Start"]);
}
