import { unique } from "../../base/lists.ts";
import { isSecretFile } from "../../base/secrets.ts";
import { clip, decodeText } from "../../base/text.ts";
import { LOCKFILE } from "../../contract/naming.ts";
import type { JudgeContext } from "../../judge/context.ts";
import type { SuiteTest } from "../../judge/test-inventory.ts";
import { grepTree, readTexts } from "../../repo/trees.ts";
import { lastPassingCode } from "../../store/results.ts";
import type { Store } from "../../store/store.ts";
import { testSideOf } from "../../triage/clusters.ts";
import type { ProductChange } from "../shapes.ts";
import { piecesOf, type Rewording, rewordingsIn, rewordingsOfMove } from "./pieces.ts";

const MAX_COMMITS = 100;
const MAX_WORDS = 100;
/** A longer hunk is a rewrite or a bundle, in which nothing is known to take another thing's place. */
const MAX_HUNK_LENGTH = 20_000;
const MAX_SHOWN_LENGTH = 1000;
const PROSE = /\.(mdx?|rst|txt|snap)$/i;

/** Failing tests, and the tree that they fail on. */
export interface FailingTree {
  context: JudgeContext;
  store: Store;
  tests: readonly SuiteTest[];
  tree: string;
  /** The commit that the tree is, or adds uncommitted work to. */
  commit: string | null;
}

export interface DatedRewording extends Rewording {
  change: ProductChange;
}

export function isProduct({ contract }: JudgeContext, file: string): boolean {
  return !testSideOf(contract)(file) && !contract.isHoldout(file) && !isSecretFile(file) && !LOCKFILE.test(file);
}

async function resolved({ repo }: JudgeContext, name: string | null | undefined): Promise<string | null> {
  const query = ["rev-parse", "--quiet", "--verify", "--end-of-options", `${name}^{tree}`];
  return name ? (await repo.git.text(query, { allow: [1, 128] })) || null : null;
}

/** The trees on which the tests may have passed, the likeliest first. */
export async function earlierTrees(place: FailingTree): Promise<string[]> {
  const [test] = place.tests;
  const { tree, commit } = (test && (await lastPassingCode(place.store, test))) ?? {};
  const names = [tree, commit, place.commit, place.commit && `${place.commit}^`];
  const trees = await Promise.all(names.map((name) => resolved(place.context, name)));
  return unique(trees.filter((each) => each !== null)).filter((each) => each !== place.tree);
}

function rewordingsInPatch(
  context: JudgeContext,
  patch: string,
  made: Omit<ProductChange, "path" | "hunk">,
): DatedRewording[] {
  return patch.split(/^diff --git /m).flatMap((section) => {
    const [head = "", ...hunks] = section.split(/^(?=@@ )/m);
    const named = (mark: string): string | undefined => new RegExp(`^${mark}(.*?)\t?$`, "m").exec(head)?.[1];
    const [moved, path = ""] = [named("rename from "), named("rename to ") ?? named("\\+\\+\\+ b/")];
    if (!path || !isProduct(context, path) || PROSE.test(path)) return [];
    const move = { ...made, path, hunk: `moved from ${moved}` };
    const ofMove = moved ? rewordingsOfMove(moved, path).map((each) => ({ ...each, change: move })) : [];
    const ofHunks = hunks.flatMap((hunk) => {
      const [header, ...lines] = hunk.length > MAX_HUNK_LENGTH ? [] : hunk.trimEnd().split(/\r?\n/);
      const side = (sign: string): string[] => lines.filter((line) => line.startsWith(sign));
      const textOf = (sign: string): string =>
        side(sign)
          .map((line) => line.slice(1))
          .join("\n");
      const change = { ...made, path, hunk: clip([header, ...side("-"), ...side("+")].join("\n"), MAX_SHOWN_LENGTH) };
      return rewordingsIn(textOf("-"), textOf("+")).map((each) => ({ ...each, change }));
    });
    return [...ofMove, ...ofHunks];
  });
}

/** What the product reworded lately, in lines with words of these texts. Oldest first. */
export async function rewordingsOf(place: FailingTree, texts: readonly string[]): Promise<DatedRewording[]> {
  const { context, tree, commit } = place;
  const { git } = context.repo;
  const words = unique(texts.flatMap((text) => text.match(/[\p{L}\d]{2,}/gu) ?? [])).slice(0, MAX_WORDS);
  if (commit === null || words.length === 0) return [];
  // Not only those since the last pass: that may have been with a heal that was undone.
  const commits = await git.text(["rev-list", "--no-merges", "--reverse", `--max-count=${MAX_COMMITS}`, commit]);
  const found: DatedRewording[] = [];
  for (const filter of [["--diff-filter=R"], ["--diff-filter=M", "-i", `-G${words.join("|")}`]]) {
    const diff = ["diff-tree", "-r", "-p", "-U0", "-M", "--no-ext-diff", "--no-textconv", "--no-color", ...filter];
    const log = await git.bytes([...diff, "--stdin", "--format=%x00%H%n%an%n%s"], { input: `${commits}\n` });
    for (const entry of decodeText(log).split("\0").slice(1)) {
      const [hash = "", author = "", subject = ""] = entry.split("\n", 3);
      found.push(...rewordingsInPatch(context, entry, { commit: hash, author, subject }));
    }
    const uncommitted = decodeText(await git.bytes([...diff, `${commit}^{tree}`, tree]));
    found.push(...rewordingsInPatch(context, uncommitted, { commit: null, author: "", subject: "Not committed yet" }));
  }
  return found;
}

/** Whether the product still has this text: as a whole piece, and anywhere. */
export async function presenceOf(
  { context, tree }: FailingTree,
  text: string,
): Promise<{ asPiece: boolean; anywhere: boolean }> {
  const files = (await grepTree(context.repo, tree, "-F", [text])).filter(
    (file) => isProduct(context, file) && !PROSE.test(file),
  );
  const texts = [...(await readTexts(context.repo, tree, files)).values()];
  return { asPiece: texts.some((each) => piecesOf(each).includes(text)), anywhere: files.length > 0 };
}
