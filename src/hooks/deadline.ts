import { MAX_HOOK_SECONDS } from "../config/schema.ts";
import type { HookEvent } from "./quick/event.ts";

type Moment = HookEvent["moment"];

/** Time to write a reply and to end. */
const MARGIN_SECONDS = 8;

/** The client's own limit must outlast ours. Clients allow only a moment for the end of a session. */
export function timeoutFor(moment: Moment): number {
  if (moment === "end") return 3;
  return moment === "stop" ? MAX_HOOK_SECONDS + 60 : 120;
}

/** Some clients go on as if all were well when a hook times out. So it fails first, which denies a call or tells the person. */
export async function beforeClientGivesUp<T>(moment: Moment, startedAt: number, job: Promise<T>): Promise<T> {
  const seconds = timeoutFor(moment) - MARGIN_SECONDS;
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    const error = new Error(`It had no answer after ${seconds} seconds. The machine or git may be overloaded.`);
    timer = setTimeout(() => reject(error), startedAt + 1000 * seconds - Date.now());
  });
  return Promise.race([job, late]).finally(() => clearTimeout(timer));
}
