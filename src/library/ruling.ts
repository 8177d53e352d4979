// The process that `Gate.rule` starts for a ruling that needs the tree.
import { json } from "node:stream/consumers";
import { ruleAgain, type SecondQuestion } from "../commands/guard/open-gate.ts";

process.stdout.write(JSON.stringify(await ruleAgain((await json(process.stdin)) as SecondQuestion)));
