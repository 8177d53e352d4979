import { type ReactNode, useMemo } from "react";
import { Diff, type FileData, markEdits, parseDiff, tokenize } from "react-diff-view";
import { plural } from "./format.ts";
import { List } from "./list.tsx";
import { Disclosure, Output } from "./text.tsx";

/** A longer file is drawn only on request, and without marks inside its lines. */
const MAX_OPEN_LINES = 600;

function pathOf({ type, oldPath, newPath }: FileData): string {
  if (type === "rename") return `${oldPath} → ${newPath}`;
  return type === "delete" ? oldPath : newPath;
}

function FileDiff({ file }: { file: FileData }): ReactNode {
  const { type, hunks } = file;
  const changes = hunks.flatMap((hunk) => hunk.changes);
  const isLong = changes.length > MAX_OPEN_LINES;
  const tokens = useMemo(() => (isLong ? null : tokenize(hunks, { enhancers: [markEdits(hunks)] })), [hunks, isLong]);
  const lines = <Diff viewType="unified" diffType={type} hunks={hunks} tokens={tokens} />;
  const tally = (kind: string): number => changes.filter((change) => change.type === kind).length;
  return (
    <div className="diff-file">
      <div className="row apart">
        <code>{pathOf(file)}</code>
        <code>
          <span className="toned" data-tone="green">
            +{tally("insert")}
          </span>{" "}
          <span className="toned" data-tone="red">
            −{tally("delete")}
          </span>
        </code>
      </div>
      {changes.length === 0 && (
        <p className="padded muted">No lines to show: the file is binary, empty, or only moved.</p>
      )}
      {isLong ? (
        <div className="padded">
          <Disclosure summary={`Show ${plural(changes.length, "line")}`}>{lines}</Disclosure>
        </div>
      ) : (
        lines
      )}
    </div>
  );
}

/** `patch` is in git's format. */
export function Patch({ patch }: { patch: string }): ReactNode {
  const files = useMemo(() => parseDiff(patch), [patch]);
  if (files.length === 0) return <Output>{patch}</Output>;
  return (
    <List items={files} className="stack tight">
      {(file) => <FileDiff file={file} />}
    </List>
  );
}
