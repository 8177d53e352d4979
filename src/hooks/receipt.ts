/** What an agent's command could not record in its sandbox. The hook after the call finds this in the output. */
type AgentsReceipt =
  { command: "give-up"; reason: string } | { command: "request"; root: string; patterns: string[]; reason: string };

const MARK = "fairgreen-receipt:";

export const receiptFor = (receipt: AgentsReceipt): string =>
  MARK + Buffer.from(JSON.stringify(receipt)).toString("base64url");

/** Throws for one that the client has cut short. */
export function receiptsIn(result: unknown): AgentsReceipt[] {
  const found = JSON.stringify(result ?? "").matchAll(new RegExp(`${MARK}([\\w-]+)`, "g"));
  return [...found].map(([, encoded = ""]) => JSON.parse(Buffer.from(encoded, "base64url").toString()));
}
