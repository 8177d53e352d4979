import { onTestFinished } from "vitest";

/**
 * One part of a story, whose set-up is too slow to repeat for each. A step that fails is reported under its name, and
 * the later ones still run. One that returns something for them uses `expect.soft`, so that they still get it.
 */
export async function step(name, body) {
  try {
    return await body();
  } catch (cause) {
    onTestFinished(() => {
      throw new Error(`Step failed: ${name}`, { cause });
    });
    return {};
  }
}
