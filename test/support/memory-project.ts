import path from "node:path";
import { parseConfig } from "../../src/config/parse.ts";
import { describeContract } from "../../src/contract/contract.ts";
import { sealWorkingTree } from "../../src/contract/sealing.ts";
import { MemoryGit } from "./memory-git.ts";
import { IN_MEMORY, scratchFolder, writeFiles } from "./project.ts";

export const link = (text) => ({ mode: "120000", text });

/** A project whose HEAD holds `files`. Only the `ignored` ones lie on disk, until it is sealed. */
export function projectOf(files, { config = {}, ignored = {} } = {}) {
  const root = scratchFolder(IN_MEMORY);
  const [git, gitDir] = [new MemoryGit(), path.join(root, ".git")];
  const stateDir = path.join(gitDir, "fairgreen");
  // Nothing is held by a ref then.
  const repo = { root, git, gitDir, commonDir: gitDir, stateDir, worktreeStateDir: stateDir, isReadOnly: true };
  git.head = git.treeOf(files);
  const head = { commit: "c", tree: git.head, branch: "main" };
  const parsed = parseConfig(JSON.stringify(config));
  const names = new Set();

  const project = {
    repo,
    /** Writes files that git ignores. Git names a folder in place of its files. */
    ignore(more) {
      writeFiles(root, more);
      for (const name of Object.keys(more))
        names.add(name.replace(/(?<=(^|\/)(node_modules|dist|gen|\.venv)\/).*/, ""));
    },
    /** The working tree after this change. */
    state: (change = {}) => {
      const tree = git.treeOf({ ...files, ...change });
      return { repo, head, tree, config: parsed, ignored: [...names], envFiles: [] };
    },
    contract: () => describeContract(repo, { origin: "head", tree: head.tree, seal: null, config: parsed }),
    async sealed() {
      writeFiles(root, files);
      return sealWorkingTree(project.state(), [], []);
    },
  };
  // Or detection would ask this machine's Python for pytest.
  if (Object.keys(files).some((file) => file.endsWith(".py")))
    writeFiles(root, { ".venv/pyvenv.cfg": "", ".venv/bin/pytest": "" });
  project.ignore(ignored);
  return project;
}
