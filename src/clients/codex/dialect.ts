import { hookSpecificReply } from "../common/replies.ts";
import type { HookDialect } from "../dialect.ts";

export const codex: HookDialect = { reply: hookSpecificReply, canAsk: true, borrows: [] };
