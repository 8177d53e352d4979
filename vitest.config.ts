import os from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** Short files with long stories. By its size each would start last, and run on alone. */
const SLOW =
  /locators\.|adapters|keyless|package\.|rules-fixer|play\.|playwright\.|pages\.|affected|quarantine|same-verdict|warm-runner/;

class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = ({ moduleId }) => Number(SLOW.test(moduleId.split("/").at(-1)));
    return (await super.sort(files)).sort((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  plugins: process.env.BRANCH_COUNTS ? [(await import("./scripts/instrument.mjs")).forTests] : [],
  test: {
    setupFiles: ["test/support/long-stories.ts", "test/support/save-branches.ts"],
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["test/unit/**/*.test.ts"],
          setupFiles: ["test/unit/no-process.ts"],
          isolate: false,
          // Each worker loads and compiles the source anew, so more of them gain nothing.
          maxWorkers: Math.min(os.availableParallelism(), 4),
          // Syntax trees are much short-lived garbage.
          execArgv: ["--min-semi-space-size=32", "--max-semi-space-size=64"],
        },
      },
      {
        extends: true,
        test: {
          name: "stories",
          include: ["test/**/*.test.ts"],
          exclude: ["test/unit/**"],
          // One more than the cores, since many tests wait for a timeout or a download.
          maxWorkers: os.availableParallelism() + 1,
          sequence: { groupOrder: 1 },
        },
      },
    ],
    experimental: { fsModuleCache: !process.env.BRANCH_COUNTS, fsModuleCachePath: "node_modules/.cache/test-modules" },
    // Tests start real runners. The limit only ends a stuck test; it measures nothing.
    testTimeout: 300_000,
    hookTimeout: 300_000,
    sequence: { sequencer: SlowFirst },
  },
});
