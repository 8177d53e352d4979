import { groupBy, unique } from "../../base/lists.ts";
import type { Site } from "../../runners/playwright/runtime/locator-notes.ts";
import type { FileChange } from "../proposer.ts";
import { type LocatorEdit, type Sources, withEdits } from "./rewrite.ts";

/** The edits for one stale locator or text. */
export interface Mend {
  edits: LocatorEdit[];
  explanation: string;
  isByHistory?: true;
  /** Little speaks for the new element, so the test must be shown to need what this line does with it. */
  toProve?: Site;
}

/** The test-side code, as edited so far. */
export class MendedSources {
  readonly sources: Map<string, string>;
  readonly mends: Mend[] = [];

  constructor(private readonly original: Sources) {
    this.sources = new Map(original);
  }

  /** False if they change nothing. */
  add(mends: Mend[]): boolean {
    const before = new Map(this.sources);
    this.mends.push(...mends);
    const edits = mends.flatMap((each) => each.edits);
    for (const [file, own] of groupBy(edits, (edit) => edit.file))
      this.sources.set(file, withEdits(this.sources.get(file) ?? "", own));
    return [...before].some(([file, text]) => text !== this.sources.get(file));
  }

  get changes(): FileChange[] {
    const edited = [...this.sources].filter(([path, text]) => text !== this.original.get(path));
    return edited.map(([path, text]) => ({ path, content: Buffer.from(text) }));
  }

  get explanation(): string {
    return unique(this.mends.map((each) => each.explanation)).join("\n");
  }
}
