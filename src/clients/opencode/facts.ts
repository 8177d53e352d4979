import type { ClientFacts } from "../facts.ts";

export const opencode: ClientFacts = {
  rank: 50,
  hookFile: ".opencode/plugins/fairgreen.js",
  switchFiles: [],
  trustStep: null,
  rootVariable: null,
  login: { variables: [], paths: [".local/share/opencode"] },
  reply: (reply) => reply,
  canAsk: false,
  borrows: [],
};
