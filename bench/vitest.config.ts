import { defineConfig } from "vitest/config";

// For a benchmark that borrows the tests' servers and projects, which clean up through Vitest.
export default defineConfig({ test: { include: ["bench/workers.ts"], testTimeout: 3_600_000 } });
