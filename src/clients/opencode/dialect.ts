import type { HookDialect } from "../dialect.ts";

export const opencode: HookDialect = { reply: (reply) => reply, canAsk: false, borrows: [] };
