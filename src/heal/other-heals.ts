import type { Blobs } from "../store/blobs.ts";
import type { Store } from "../store/store.ts";
import type { AppliedFile, Campaign } from "./campaign.ts";
import { pageCampaigns } from "./campaigns.ts";
import { type ContentChange, type FileContent, holdsChange, isSameContent, mergeChange, undone } from "./line-merge.ts";
import type { ProposedFile } from "./shapes.ts";

const RECENT_CAMPAIGNS = 200;

/** What an approval or a revert of another heal did to a file. */
interface OtherMove extends ContentChange {
  id: string;
  at: string;
  isRevert: boolean;
}

export async function loadChange(blobs: Blobs, file: ProposedFile | AppliedFile): Promise<ContentChange> {
  const load = async (hash: string | null): Promise<FileContent> => (hash === null ? null : blobs.get(hash));
  return { before: await load(file.before), after: await load(file.after) };
}

const timeOf = ({ events }: Campaign, state: Campaign["state"]): string =>
  events.find((event) => event.state === state)?.at ?? "";

/** Several heals may change one file. Each then finds there what the others did, which is no edit of a person's. */
export class OtherHeals {
  private constructor(
    private readonly blobs: Blobs,
    private readonly own: Campaign,
    private readonly others: Campaign[],
  ) {}

  /** `unapproved` are taken to be applied, as in a rehearsal. */
  static async of(store: Store, own: Campaign, unapproved: readonly Campaign[] = []): Promise<OtherHeals> {
    const { items } = await pageCampaigns(store, { limit: RECENT_CAMPAIGNS });
    const others = items.map(({ campaign }) => campaign).filter(({ id, delivery }) => id !== own.id && delivery);
    return new OtherHeals(store.blobs, own, [...others, ...unapproved.filter(({ id }) => id !== own.id)]);
  }

  /** The last move of each, oldest first. */
  private async movesOn(path: string): Promise<OtherMove[]> {
    const moves: OtherMove[] = [];
    for (const other of this.others) {
      const file = other.proposal?.files.find((each) => each.path === path);
      if (!file) continue;
      const change = await loadChange(this.blobs, file);
      const isRevert = other.state === "reverted";
      const at = timeOf(other, isRevert ? "reverted" : "verifying");
      moves.push({ ...(isRevert ? undone(change) : change), id: other.id, at, isRevert });
    }
    return moves.sort((a, b) => (a.at < b.at ? -1 : 1));
  }

  /** The file with the proposal in it. Undefined unless all that changed since the proposal is other heals' doing. */
  async healed(file: ProposedFile, current: FileContent): Promise<FileContent | undefined> {
    const change = await loadChange(this.blobs, file);
    if (isSameContent(current, change.after)) return current;
    let expected = change.before;
    for (const move of await this.movesOn(file.path)) {
      if (isSameContent(expected, current)) break;
      const hasHappened = move.isRevert ? move.at >= this.own.createdAt : holdsChange(current, move);
      const merged = hasHappened ? mergeChange(expected, move) : undefined;
      if (merged !== undefined) expected = merged;
    }
    return isSameContent(expected, current) ? mergeChange(current, change) : undefined;
  }

  /**
   * Both sides of an applied file, as the heals that were approved or reverted since have left them. Null if none
   * touched it. `builtOn` names a later heal of the same lines.
   */
  async sidesNow(file: AppliedFile, current: FileContent): Promise<ContentChange | { builtOn: string } | null> {
    const proposed = this.own.proposal?.files.find(({ path }) => path === file.path);
    const moves = (await this.movesOn(file.path)).filter(
      (move) => move.at >= timeOf(this.own, "verifying") && (move.isRevert || holdsChange(current, move)),
    );
    if (!proposed || moves.length === 0) return null;
    let { before } = await loadChange(this.blobs, file);
    for (const move of moves) {
      const merged = mergeChange(before, move);
      if (merged !== undefined) before = merged;
      else if (!move.isRevert) return { builtOn: move.id };
    }
    const after = mergeChange(before, await loadChange(this.blobs, proposed));
    return after === undefined ? null : { before, after };
  }
}
