import path from "node:path";
import type { Stage } from "./stage.ts";

const UTILS = "packaging/utils.py";
const REMEDY = "Check that `python3 -m venv` and `pip install` work here.";

function pipInstall(stage: Stage, what: string, args: string[]): Promise<void> {
  const pip = [path.join(stage.root, ".venv/bin/python"), "-m", "pip", "install", "--quiet"];
  return stage.download(`${what} from PyPI`, [...pip, "--disable-pip-version-check", ...args], REMEDY);
}

/** The pattern that checks a wheel's project name: the only one in the file that starts with `^[\w`. */
function namePattern(source: string): string {
  return /r"(\^\[\\w[^"]*)"/.exec(source)?.[1] ?? "";
}

export async function playWheelRegex(stage: Stage): Promise<void> {
  stage.copyExample("wheel-regex");
  await stage.download("a virtual environment", ["python3", "-m", "venv", ".venv"], REMEDY);
  await pipInstall(stage, "pytest", ["pytest"]);
  for (const version of ["26.2", "26.3"]) {
    const args = ["--no-deps", "--no-compile", "--target", `../${version}`, `packaging==${version}`];
    await pipInstall(stage, `packaging ${version}`, args);
  }
  stage.copy("../26.2/packaging", "src/packaging");
  stage.write(".gitignore", ".venv/\n__pycache__/\n");
  await stage.commit();

  stage.caption("packaging 26.2 from PyPI accepts two wheel names that it should refuse.");
  await stage.run("red");

  stage.caption("The free fixer tries every correction that it knows, once for each slip. That takes a few minutes.");
  await stage.fix();

  const [ours, theirs] = [namePattern(stage.read(`src/${UTILS}`)), namePattern(stage.read(`../26.3/${UTILS}`))];
  const isSame = theirs !== "" && ours.replace("\\d", "") === theirs;
  const finding = isSame ? "The same two corrections. 26.3 also drops the \\d, which \\w includes." : "They differ.";
  stage.compare("26.3", isSame, `here  ${ours}\n26.3  ${theirs}\n${finding}`);
}
