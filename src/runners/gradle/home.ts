import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { globSync } from "tinyglobby";
import { isInside, readText } from "../../base/files.ts";
import { digestOf } from "../../base/text.ts";
import { type BuildCache, openBuildCache } from "../../sandbox/build-cache.ts";
import type { RunRequest } from "../plan.ts";
import { BUILD_FILES } from "./build-keys.ts";

/** They say where packages are found, and how to log in. */
const SETTINGS = ["gradle.properties", "init.d", "init.gradle", "init.gradle.kts"];

export const usualHome = ({ env }: RunRequest): string => env.GRADLE_USER_HOME ?? path.join(os.homedir(), ".gradle");

/** Gradle writes to its home in each run, which a sandbox allows only where it can throw the writes away. */
export function canUseUsualHome(request: RunRequest): boolean {
  const home = usualHome(request);
  return request.room.sandbox.overlaysHome && isInside(os.homedir(), home) && fs.existsSync(path.join(home, "caches"));
}

const cacheName = ({ suite }: RunRequest): string => `gradle-${digestOf(suite.cwd)}`;

export const ownHome = (request: RunRequest): string => path.join(request.room.cache, cacheName(request));

function keepOnly(folder: string, names: string[]): void {
  const others = fs.existsSync(folder) ? fs.readdirSync(folder).filter((name) => !names.includes(name)) : [];
  for (const name of others) fs.rmSync(path.join(folder, name), { recursive: true, force: true });
}

/** A home in the room's cache. Only downloads last from one run to the next, and none once the build's code changes. */
export async function openOwnHome(request: RunRequest): Promise<BuildCache> {
  const cwd = path.join(request.room.hostRoot, request.suite.cwd);
  const scripts = globSync(BUILD_FILES, { cwd, absolute: true, ignore: ["**/{node_modules,build}/**"] }).sort();
  const cache = await openBuildCache(request.room, cacheName(request), digestOf(scripts.map((file) => readText(file))));
  keepOnly(cache.folder, ["caches", "wrapper", "jdks"]);
  keepOnly(path.join(cache.folder, "caches"), ["modules-2"]);
  const usual = usualHome(request);
  for (const name of SETTINGS.filter((each) => fs.existsSync(path.join(usual, each)))) {
    fs.symlinkSync(path.join(usual, name), path.join(cache.folder, name));
  }
  // The wrapper locks the folder of its release, so it needs a copy.
  const wrapper = readText(path.join(cwd, "gradle/wrapper/gradle-wrapper.properties")) ?? "";
  const release = /^distributionUrl\s*=.*\/(\w[\w.+-]*)\.zip\s*$/m.exec(wrapper)?.[1];
  const [from = "", to = ""] = [usual, cache.folder].map((home) => path.join(home, "wrapper/dists", release ?? ""));
  if (release && fs.existsSync(from) && !fs.existsSync(to)) {
    fs.cpSync(from, to, { recursive: true, mode: fs.constants.COPYFILE_FICLONE });
  }
  return cache;
}
