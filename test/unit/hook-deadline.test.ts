import { expect, onTestFinished, test, vi } from "vitest";
import { beforeClientGivesUp, timeoutFor } from "../../src/hooks/deadline.ts";

test.each(["before-tool", "prompt", "stop"])(
  "a hook that hangs at %s fails before its client gives up",
  async (moment) => {
    vi.useFakeTimers();
    onTestFinished(() => vi.useRealTimers());
    const failed = vi.fn();
    beforeClientGivesUp(moment, Date.now(), new Promise(() => {})).catch(failed);
    await vi.advanceTimersByTimeAsync(1000 * (timeoutFor(moment) - 15));
    expect(failed).not.toHaveBeenCalled();
    await vi.advanceTimersByTimeAsync(10_000);
    expect(String(failed.mock.lastCall)).toContain("no answer");
  },
);
