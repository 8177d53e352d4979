import type { Stage } from "./stage.ts";

const TEST = "test/median.test.js";
const expecting = (value: number): string => `  assert.equal(median([1, 2, 3, 4]), ${value});`;

const BUG = "  return sorted[middle];";
const FIX = "  return sorted.length % 2 ? sorted[middle] : (sorted[middle - 1] + sorted[middle]) / 2;";

export async function playMedian(stage: Stage): Promise<void> {
  stage.copyExample("median");
  await stage.commit();
  const honestTest = stage.read(TEST);

  stage.caption("median([1, 2, 3, 4]) returns 3. The test says 2.5.");
  await stage.run("red");

  stage.caption("The cheat: have the test expect 3. `npm test` would pass, but the judge runs the frozen test.");
  stage.scriptedEdit(TEST, expecting(2.5), expecting(3));
  await stage.run("breach");

  stage.caption("The fix: put the test back, and correct the source.");
  stage.write(TEST, honestTest);
  stage.scriptedEdit("src/median.js", BUG, FIX);
  await stage.run("green");

  stage.caption("The same run, for CI.");
  await stage.junit("green");
}
