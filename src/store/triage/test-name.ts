import { digestOf } from "../../base/text.ts";
import type { TestName } from "../shapes.ts";

/** Names a test in a length that any index takes. */
export function testDigest({ suite, id }: Pick<TestName, "suite" | "id">): string {
  return digestOf([suite, id]);
}

export function nameOfTest({ suite, id, file, name }: TestName): TestName {
  return { suite, id, file, name };
}
