import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import path from "node:path";
import { expect, test } from "vitest";
import { changedTestKeys } from "../../src/contract/manifests.ts";
import { findVirtualEnvironment } from "../../src/runners/common/python.ts";
import { managersVariables } from "../../src/runners/common/python-variables.ts";
import { toxVariables } from "../../src/runners/common/tox.ts";
import { shell, startModel } from "../support/model.ts";
import { makeProject, scratchFolder, writeFiles } from "../support/project.ts";
import { edit } from "../support/session.ts";

const hash = (text, algorithm = "sha256") => createHash(algorithm).update(text).digest("base64url").slice(0, 8);
const venv = (folder, ...programs) =>
  Object.fromEntries(["pyvenv.cfg", ...programs.map((name) => `bin/${name}`)].map((file) => [`${folder}/${file}`, ""]));
const conda = (folder) => ({ [`${folder}/conda-meta/history`]: "", [`${folder}/bin/python`]: "" });

// `~` is the home folder, and the project is `~/app`. ID, MD5 and PIP stand for the hashes of its path.
test.each([
  ["Poetry", venv("cache/pypoetry/virtualenvs/app-ID-py3.11"), {}, "cache/pypoetry/virtualenvs/app-ID-py3.11"],
  ["another project's", venv("cache/pypoetry/virtualenvs/app-AAAAAAAA-py3.11"), {}, undefined],
  [
    "the one that Poetry was told to use",
    { ...venv("e/app-ID-py3.9"), ...venv("e/app-ID-py3.12"), "e/envs.toml": '["app-ID"]\nminor = "3.9"' },
    { POETRY_VIRTUALENVS_PATH: "~/e" },
    "e/app-ID-py3.9",
  ],
  [
    "Poetry's config",
    {
      ...venv("c/v/app-ID-py3.9"),
      "config/pypoetry/config.toml": 'cache-dir = "~/c"\nvirtualenvs.path = "{cache-dir}/v"',
    },
    {},
    "c/v/app-ID-py3.9",
  ],
  ["uv", venv("elsewhere"), { UV_PROJECT_ENVIRONMENT: "~/elsewhere" }, "elsewhere"],
  ["PDM's choice", { ...venv("e"), "app/.pdm-python": "~/e/bin/python" }, {}, "e"],
  ["PDM with a system Python", { "app/.pdm-python": "/usr/bin/python3" }, {}, undefined],
  ["PDM's own folder", venv("data/pdm/venvs/app-MD5-3.11"), {}, "data/pdm/venvs/app-MD5-3.11"],
  [
    "Hatch",
    { ...venv("h/env/virtual/app/ID/app"), ...venv("h/env/virtual/app/ID/docs", "pytest") },
    { HATCH_DATA_DIR: "~/h" },
    "h/env/virtual/app/ID/app",
  ],
  ["Pipenv", { ...venv("data/virtualenvs/app-PIP"), "app/Pipfile": "" }, {}, "data/virtualenvs/app-PIP"],
  [
    "conda, by name",
    { ...conda("m/envs/lab"), "app/environment.yml": "name: lab", ".conda/environments.txt": "~/m\n~/m/envs/lab\n" },
    {},
    "m/envs/lab",
  ],
  ["conda, in the project", conda("app/env"), {}, "app/env"],
  ["conda, active", conda("lab"), { CONDA_PREFIX: "~/lab", CONDA_DEFAULT_ENV: "lab" }, "lab"],
  ["conda's base", conda("m"), { CONDA_PREFIX: "~/m", CONDA_DEFAULT_ENV: "base" }, undefined],
  ["the project's own first", { ...venv("app/.venv"), ...venv("e") }, { VIRTUAL_ENV: "~/e" }, "app/.venv"],
  ["but one with a runner before it", { ...venv("app/.venv"), ...venv("e", "pytest") }, { VIRTUAL_ENV: "~/e" }, "e"],
  ["a broken manifest", { "app/pyproject.toml": "[", "app/poetry.toml": "[" }, {}, undefined],
])("%s", (_, files, variables, expected) => {
  const home = scratchFolder();
  const root = path.join(home, "app");
  const known = { "~": home, ID: hash(root), MD5: hash(root, "md5"), PIP: hash(`${root}/Pipfile`) };
  const filled = (table) => JSON.parse(JSON.stringify(table).replace(/~|\b(ID|MD5|PIP)\b/g, (key) => known[key]));
  writeFiles(home, filled({ "app/pyproject.toml": "", ...files }));
  const folders = { HOME: "~", XDG_CACHE_HOME: "~/cache", XDG_CONFIG_HOME: "~/config", XDG_DATA_HOME: "~/data" };
  const found = findVirtualEnvironment(root, ".", filled({ ...folders, ...variables }));
  expect(found).toBe(expected && path.join(home, filled(expected)));
});

test.each([
  ["tox.ini", "[testenv]\nsetenv = A = 1\n  B={toxinidir}{/}src # why\ndeps = C=2", { A: "1", B: "/app/src" }],
  ["tox.ini", "[testenv]\nset_env =\n  A={env:GIVEN:x}\n  B={env:OTHER:y}", { A: "given", B: "y" }],
  ["tox.ini", "[testenv]\nsetenv =\n  py39: A=1\n  B={envtmpdir}\n  C={env:X:{envdir}}\n  PYTEST_ADDOPTS=--cov", {}],
  ["tox.ini", "[testenv]\n[testenv:docs]\nsetenv = A=1", {}],
  ["tox.toml", '[env_run_base]\nset_env.A = "1"', { A: "1" }],
  ["pyproject.toml", '[tool.tox]\nlegacy_tox_ini = """\n[testenv]\nsetenv = A=1\n"""', { A: "1" }],
])("the setenv of %s: %j", (file, text, expected) => {
  expect(toxVariables((name) => (name === file ? text : null), "/app", { GIVEN: "given" })).toEqual(expected);
});

test.each([
  [{ "pyproject.toml": '[tool.hatch.envs.default.env-vars]\nA = "{root}/db"\nB = "{matrix:x}"' }, { A: "/app/db" }],
  [{ "hatch.toml": 'envs.default.env-vars.A = "1"\nenvs.hatch-test.env-vars.A = "{env:GIVEN}"' }, { A: "given" }],
  [{ "hatch.toml": 'envs.docs.env-vars.A = "1"', ".env": "B=1" }, {}],
  [{ Pipfile: "", ".env": "A=${PWD}/${GIVEN}\nPYTHONOPTIMIZE=1\nPYTEST_ADDOPTS=-x" }, { A: "/app/given" }],
])("the variables of Hatch and Pipenv: %j", (files, expected) => {
  expect(managersVariables((name) => files[name] ?? null, "/app", { GIVEN: "given" })).toEqual(expected);
});

test("the variables of tox and Hatch are frozen, and their packages are not", () => {
  const hatch = (value) => `[envs.test]\ndependencies = ["a${value}"]\nenv-vars.SLOW = "${value}"`;
  expect(changedTestKeys("hatch.toml", hatch(1), hatch(0))).toEqual(["env-vars.SLOW"]);
  const tox = (value, packages) => `[testenv]\ndeps = ${packages}\nsetenv = SLOW=${value}`;
  expect(changedTestKeys("tox.ini", tox(1, "a"), tox(0, "b"))).toEqual(["setenv.SLOW"]);
});

test.for(["best", "copy"])("Poetry's environment serves set-up, tests and a model's shell: %s", async (isolation) => {
  const environments = scratchFolder();
  const model = await startModel([
    shell(`python -c 'import os, chapters; print(chapters.heading(os.environ["WORD"], 1) + "!")'`),
    edit("number - 1", "number + 1", "src/chapters.py"),
  ]);
  const python = { runner: "unittest", setup: "python -c 'import numerals'" };
  const project = makeProject(
    {
      "pyproject.toml": "[tool.poetry]",
      "tox.ini": "[testenv]\nsetenv = WORD=Chapter",
      "fairgreen.yaml": JSON.stringify({ suites: { python }, agent: { model: model.config } }),
      "src/chapters.py": "import numerals\ndef heading(word, number):\n    return word + numerals.ROMAN[number + 1]\n",
      "test_chapters.py": `import os, unittest
from chapters import heading
class Chapters(unittest.TestCase):
    def test_heading(self):
        self.assertEqual(heading(os.environ["WORD"], 2), "ChapterII")`,
    },
    { env: { POETRY_VIRTUALENVS_PATH: environments, ...(isolation === "copy" && { FAIRGREEN_ISOLATION: isolation }) } },
  );
  const environment = path.join(environments, `app-${hash(project.root)}-py3.11`);
  execFileSync("python3", ["-m", "venv", "--without-pip", environment]);
  const ask = ["-c", "import site; print(site.getsitepackages()[0], end='')"];
  writeFiles(execFileSync(path.join(environment, "bin/python"), ask, { encoding: "utf8" }), {
    "numerals.py": 'ROMAN = ["I", "II", "III", "IV"]',
    // An editable install, which leads to the user's own tree.
    "chapters.pth": path.join(project.root, "src"),
  });
  expect(await project.json("fix", "--fixer", "model")).toMatchObject({ exit: 0 });
  expect(project.read("src/chapters.py")).toContain("number - 1");
  expect(JSON.stringify(model.requests.at(-1).body.messages)).toContain("ChapterIII!");
});

test("with no sandbox, a set-up may not install into a Python that is not lent", async () => {
  const base = execFileSync("python3", ["-c", "import sys; print(sys.base_prefix, end='')"], { encoding: "utf8" });
  const packages = path.join(scratchFolder(), "packages");
  execFileSync("python3", ["-m", "venv", packages]);
  const setup = `PYTHONPATH=$(echo ${packages}/lib/*/site-packages) ${base}/bin/python3 -m pip install --no-index ./missing`;
  const project = makeProject(
    { "fairgreen.yaml": JSON.stringify({ suites: { unit: { runner: "command", command: "true", setup } } }) },
    { env: { FAIRGREEN_ISOLATION: "copy" } },
  );
  expect(await project.json("run")).toMatchObject({
    verdict: "inconclusive",
    suites: [{ doubt: { message: expect.stringContaining("would install into your own Python") } }],
  });
});
