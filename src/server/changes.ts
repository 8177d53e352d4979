import { setTimeout as sleep } from "node:timers/promises";
import type { Context } from "hono";
import { streamSSE } from "hono/streaming";
import { type Marks, readMarks } from "../app/views/marks.ts";
import { Refusal } from "../base/refusal.ts";
import type { Store } from "../store/store.ts";

const LOOK_EVERY_MS = 500;
/** Well under the minute after which proxies drop a silent reply. */
const PING_EVERY_MS = 15_000;
const MAX_STREAMS = 500;

/** Tells open pages what changed. It asks the database, so a change made by any process on any machine is seen. */
export class Changes {
  private streams = 0;
  private isClosed = false;
  private look: Promise<Marks> | null = null;

  constructor(private readonly store: Store) {}

  close(): void {
    this.isClosed = true;
  }

  /** All streams share one look, however many pages are open. With none open, nothing is asked. */
  private nextLook(): Promise<Marks> {
    this.look ??= sleep(LOOK_EVERY_MS)
      .then(() => readMarks(this.store))
      .finally(() => {
        this.look = null;
      });
    return this.look;
  }

  /** The first event names every topic. `mayRead` is asked before each write, so a revoked token hears no more. */
  stream(http: Context, mayRead: () => Promise<boolean>): Response {
    if (this.streams >= MAX_STREAMS) {
      throw new Refusal("TOO_MANY_STREAMS", { problem: "Too many pages are open.", remedy: "Try again later." });
    }
    // Or nginx holds the events back.
    http.header("X-Accel-Buffering", "no");
    const { signal } = http.req.raw;
    return streamSSE(http, async (stream) => {
      const isOpen = (): boolean => !(this.isClosed || stream.aborted || signal.aborted);
      this.streams++;
      try {
        let [known, wroteAt] = [{} as Marks, 0];
        for (let marks = await readMarks(this.store); isOpen(); marks = await this.nextLook()) {
          const topics = Object.keys(marks).filter((topic) => marks[topic] !== known[topic]);
          if (topics.length === 0 && Date.now() - wroteAt < PING_EVERY_MS) continue;
          if (!(await mayRead())) return;
          await (topics.length > 0
            ? stream.writeSSE({ event: "change", data: JSON.stringify({ topics }) })
            : stream.write(": ping\n\n"));
          [known, wroteAt] = [marks, Date.now()];
        }
      } catch {
        // The database is away. The stream ends, and the page's next request learns why.
      } finally {
        this.streams--;
      }
    });
  }
}
