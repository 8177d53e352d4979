import type { ProbeResult } from "./probe.ts";

export async function probeOrder(): Promise<ProbeResult> {
  return { ran: false, detail: "it has no support for this runner" };
}
