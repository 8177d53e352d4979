// The config imports these, so a runner's `facts.ts` must stay light.
export { bun } from "./bun/facts.ts";
export { cargo } from "./cargo/facts.ts";
export { command } from "./command/facts.ts";
export { django } from "./django/facts.ts";
export { go } from "./go/facts.ts";
export { gradle } from "./gradle/facts.ts";
export { jest } from "./jest/facts.ts";
export { junit } from "./junit/facts.ts";
export { maven } from "./maven/facts.ts";
export { mocha } from "./mocha/facts.ts";
export { node } from "./node/facts.ts";
export { playwright } from "./playwright/facts.ts";
export { pytest } from "./pytest/facts.ts";
export { ruby } from "./ruby/facts.ts";
export { tap } from "./tap/facts.ts";
export { unittest } from "./unittest/facts.ts";
export { vitest } from "./vitest/facts.ts";
