import { receiptFor } from "../../hooks/receipt.ts";
import { openRequest } from "../../hooks/request.ts";
import { requireReason } from "../../runs/decider.ts";
import { openProjectToRead } from "../../runs/project.ts";
import { fromRoot } from "./typed-path.ts";

interface OpenedRequest {
  /** With the snapshots of the tests among them. */
  paths: string[];
  reason: string;
  receipt: string | null;
}

/** The agent says that tests must change, and may then change them. Nothing becomes the contract by that. */
export async function request(cwd: string, typedPaths: string[], given: string): Promise<OpenedRequest> {
  const reason = requireReason(given, "A request", "request PATH");
  const state = await openProjectToRead(cwd);
  const { root, isReadOnly } = state.repo;
  const patterns = typedPaths.map((typed) => fromRoot(state.repo, cwd, typed));
  const paths = await openRequest(state, patterns, reason);
  return { paths, reason, receipt: isReadOnly ? receiptFor({ command: "request", root, patterns, reason }) : null };
}
