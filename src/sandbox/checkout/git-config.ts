import type { Git } from "../../repo/git.ts";

export interface GitSetting {
  /** `system`, `global`, `local` or `worktree`. */
  scope: string;
  key: string;
  value: string;
}

/** These describe the user's own git folder, not the room's. What a file includes is in the list already. */
const OF_THE_FOLDER =
  /^(include(if)?\..*|extensions\..*|index\..*|core\.(bare|worktree|repositoryformatversion|sparsecheckout\w*|fsmonitor|splitindex))$/;

/** What the repositories that tests make for themselves need too. */
const PERSONAL = /^(user\.(name|email)|init\.defaultbranch)$/;

const HARMLESS =
  /^(core\.(autocrlf|eol|filemode|ignorecase|symlinks|precomposeunicode|abbrev)|remote\..+\.fetch|branch\..+\.merge|submodule\.(.+\.)?active)$/;

const ADDRESS = /^(remote\..+\.url|submodule\..+\.url|branch\..+\.remote)$/;

export async function readSettings(git: Git): Promise<GitSetting[]> {
  const fields = await git.fields(["config", "--list", "--includes", "--show-scope", "-z"]);
  return fields.flatMap((scope, at) => {
    const [key = "", ...lines] = (at % 2 === 0 && scope !== "command" ? (fields[at + 1] ?? "") : "").split("\n");
    return key ? [{ scope, key, value: lines.length > 0 ? lines.join("\n") : "true" }] : [];
  });
}

/** Without a login or a query. Null for what is neither a URL, nor `host:path`, nor a plain path or name. */
function bareAddress(address: string): string | null {
  const url = /^([a-z][\w+]*:\/\/)(?:[^?#]*@)?([\w.-]*(?::\d+)?(?:\/[^@?#\s]*)?)(?:[?#][^@]*)?$/i.exec(address);
  if (url) return `${url[1]}${/^ssh:\/\/git@/.test(address) ? "git@" : ""}${url[2]}`;
  return /^(git@)?([\w.-]+:)?[\w./~-]+$/.test(address) ? address : null;
}

/** All of the repository's own settings, or only those that cannot hold a secret. */
export function roomSettings(settings: readonly GitSetting[], hidesLogins: boolean): GitSetting[] {
  if (!hidesLogins)
    return settings.filter(({ scope, key }) => /^(local|worktree)$/.test(scope) && !OF_THE_FOLDER.test(key));
  return settings.flatMap((setting) => {
    const { key } = setting;
    const value = ADDRESS.test(key) ? bareAddress(setting.value) : setting.value;
    const isListed = [PERSONAL, HARMLESS, ADDRESS].some((pattern) => pattern.test(key));
    // A remote or a branch may be named by an address.
    return isListed && value !== null && !key.includes(":") ? [{ ...setting, value }] : [];
  });
}

export function personalSettings(settings: readonly GitSetting[]): GitSetting[] {
  return settings.filter(({ key }) => PERSONAL.test(key));
}

export function configText(settings: readonly Pick<GitSetting, "key" | "value">[]): string {
  const quoted = (text: string): string => `"${text.replace(/["\\]/g, "\\$&").replaceAll("\n", "\\n")}"`;
  return settings
    .map(({ key, value }) => {
      const [section, ...middle] = key.split(".");
      const name = middle.pop();
      return `[${section}${middle.length > 0 ? ` ${quoted(middle.join("."))}` : ""}]\n\t${name} = ${quoted(value)}\n`;
    })
    .join("");
}
