import fs from "node:fs";
import path from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { inCleanRoom } from "../../src/judge/clean-room.ts";
import { keepDownloads } from "../../src/judge/trial/downloads.ts";
import {
  baseVariables,
  outsideTrial,
  pathsNamedBy,
  readableFiles,
  settledSuite,
  underTrial,
} from "../../src/judge/trial/policy.ts";
import { toolchainPaths } from "../../src/judge/trial/toolchains.ts";
import { scratchFolder, writeFiles } from "../support/project.ts";
import { opened } from "./harness.ts";

describe("what is let in", () => {
  test.for([
    [".cargo/registry/index/a", "", true],
    [".cargo/credentials.toml", "", false],
    [".cargo/config.toml", '[source.crates-io]\nreplace-with = "mirror"', true],
    [".cargo/config.toml", '[registry]\ntoken = "made-up"', false],
    [".cargo/config.toml", '[registries.own]\ntoken = "made-up"', false],
    [".cargo/config.toml", '[source.mirror]\nregistry = "https://me:made-up@example.invalid"', false],
    [".config/go/env", "GOFLAGS=-mod=mod", true],
    [".config/go/env", "GOPROXY=https://me:made-up@example.invalid", false],
    [".m2/repository/a.jar", "", true],
    [".m2/settings.xml", "", false],
    ["go/pkg/mod/a", "", true],
    ["go/src/other/main.go", "", false],
    [".local/lib/python3/a.py", "", true],
    [".local/share/keyrings/login", "", false],
    ["node/lib/node_modules/npm/index.js", "", true],
    ["node/etc/npmrc", "", false],
    ["checkout/lib/own.rb", "", false],
    ["python/lib/os.py", "", true],
    ["notes.txt", "", false],
  ])("~/%s holding %j: %s", ([file, text, isLetIn]) => {
    const home = scratchFolder();
    vi.stubEnv("HOME", home);
    onTestFinished(() => vi.unstubAllEnvs());
    writeFiles(home, { [file]: text, "checkout/.git/HEAD": "", "shop/.venv/pyvenv.cfg": `home = ${home}/python/bin` });
    const PATH = ["", ".local/bin", "node/bin", "checkout/bin", "go/bin"].map((folder) => path.join(home, folder));
    const paths = toolchainPaths({ PATH: PATH.join(":"), PYTHONPATH: home }, path.join(home, "shop"), [".venv"]);
    expect(paths.some((each) => `${path.join(home, file)}/`.startsWith(`${each}/`))).toBe(isLetIn);
  });

  test("what a build downloaded for the person's own code", async () => {
    const cache = scratchFolder();
    vi.stubEnv("TMPDIR", scratchFolder());
    onTestFinished(() => vi.unstubAllEnvs());
    const suite = { runner: "go", env: {} };
    expect(await keepDownloads(cache, suite, cache)).toBeNull();
    writeFiles(cache, { "go/modules/uuid/uuid.go": "package uuid", "go/build/planted": "" });
    const trial = { downloads: { go: await keepDownloads(cache, suite, cache) } };
    const { GOMODCACHE } = settledSuite(suite, { trial, sandbox: { confinesWrites: true } }, {}).env;
    expect(fs.readdirSync(GOMODCACHE, { recursive: true })).toEqual(["uuid", "uuid/uuid.go"]);
  });

  test("only listed variables", () => {
    const listed = { PATH: "/bin", LC_ALL: "C", JAVA_HOME: "/jdk" };
    expect(baseVariables({ ...listed, STORE: "a", GOPROXY: "b", HTTPS_PROXY: "c", SSH_AUTH_SOCK: "d" })).toEqual(
      listed,
    );
  });

  test.for([
    [undefined, null, true],
    [undefined, {}, false],
    [true, {}, true],
    [false, null, false],
  ])("network: %s, with the trial policy %j, is %s", ([network, trial, expected]) => {
    const env = { A: "$A", B: "$A", UNSET: "$UNSET" };
    const settled = settledSuite({ network, env }, { trial, sandbox: {} }, { A: "mine" });
    expect(settled).toEqual({ network: expected, env: { A: "mine", B: "$A" } });
  });
});

describe("a room", () => {
  const IGNORED = [".env", "dist/.env", "dist/a.js", "held.txt", "local.ini", "needed.db", "rates.csv", "speed.so"];
  const row = {
    ignored: { ...Object.fromEntries(IGNORED.map((file) => [file, ""])), "node_modules/a/a.js": "" },
    suite: { carry: [".env", "held.txt", "rates.csv"] },
    contract: { holdout: ["held.txt"] },
  };
  const onTrial = (context) => underTrial(context, { ignored: ["needed.db"] });

  test.each([
    ["for the person's own code", "judge", (context) => context, IGNORED, "cache"],
    ["for such code after a trial", "judge", (context) => outsideTrial(onTrial(context)), IGNORED, "cache"],
    [
      "for judging trial code",
      "judge",
      onTrial,
      [".env", "dist/a.js", "held.txt", "needed.db", "rates.csv", "speed.so"],
      "trial-cache",
    ],
    ["for a fixer", "fixer", onTrial, [".env", "dist/a.js", "needed.db", "rates.csv", "speed.so"], "trial-cache"],
    ["for a model", "model", onTrial, ["rates.csv"], "model-cache"],
  ])("%s", async (_, occupant, policy, files, cache) => {
    const context = policy((await opened(row)).context);
    vi.stubEnv("STORE_URL", "made-up");
    const { layout, contents } = await inCleanRoom(context, context.contract.tree, async ({ room }) => room, occupant);
    expect([contents.files.toSorted(), path.basename(layout.cache), layout.borrowed]).toEqual([
      files,
      cache,
      ["node_modules"],
    ]);
    expect(["STORE_URL" in layout.env, layout.letIn === null]).toEqual([cache === "cache", cache === "cache"]);
    // The holdouts lie in git's history too.
    expect(layout.hidden.includes(context.repo.commonDir)).toBe(occupant !== "judge");
  });

  test("is not opened for a fixer outside the trial's policy", async () => {
    const { context } = await opened({});
    await expect(inCleanRoom(context, context.contract.tree, async () => {}, "fixer")).rejects.toThrow(
      "only for trial code",
    );
  });
});

test.each([
  [{ readable: ["../data", "inside"] }, ["/srv/data"]],
  [{ command: "/opt/tool/run --config=/etc/tool.ini > /dev/null" }, ["/opt/tool/run", "/etc/tool.ini"]],
  [{ env: { CERTS: "/etc/certs:relative", ALL: "/", ABOVE: "/srv", OWN: "/srv/shop/a" } }, ["/etc/certs"]],
])("a suite with %j lets in %j", (suite, expected) => {
  expect(pathsNamedBy({ readable: [], env: {}, ...suite }, "/srv/shop")).toEqual(expected);
});

test("the files that config shows to trial code are searched for secrets", async () => {
  const outside = scratchFolder();
  writeFiles(outside, { "a.ini": "", "keys/b.pem": "", "keys/deep/c.pem": "" });
  const { context } = await opened({
    suite: { readable: ["a.ini", "keys", "gone"].map((name) => path.join(outside, name)) },
  });
  const names = [context, underTrial(context)].map((each) => readableFiles(each).map((file) => path.basename(file)));
  expect(names).toEqual([[], ["a.ini", "b.pem"]]);
});
