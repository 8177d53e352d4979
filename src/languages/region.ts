/** A test, or something that only tests use, inside a source file. Offsets are for `text.slice`. */
export interface Region {
  /** Tells which new region an edited one has become. */
  key: string;
  start: number;
  end: number;
  line: number;
  /** What has to stay the same, up to formatting. For a group it is what stands before the members. */
  code: string;
  group?: { members: Region[]; end: number };
  /** For an import: where each name comes from. Imports may be merged, split and extended. */
  imports?: Map<string, string>;
  /** For a doctest: its examples. More may be put among them. */
  examples?: string[];
  /** The names by which a new region could take the place of something that the frozen tests use. */
  defines: string[];
  /** Whether it acts on the tests around it, as a hook does. */
  steers?: boolean;
  /** For one that is no group: the product is built without it, so the rules need not read it. */
  isApart?: boolean;
  /** The key of the place where it goes back if it is deleted. */
  place?: string;
}

export interface Regions {
  regions: Region[];
  /** The offset of each place. A region that is put there is followed by a line break and `indent`. */
  places: Map<string, { at: number; indent: string }>;
}
