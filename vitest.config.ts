import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.ts"],
    // Tests start real runners. The limit only ends a stuck test; it measures nothing.
    testTimeout: 240_000,
    hookTimeout: 240_000,
    maxWorkers: "100%",
  },
});
