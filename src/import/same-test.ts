export { sameTestFinder } from "../judge/same-test.ts";
