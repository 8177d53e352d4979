import { packageRoot } from "../../base/install.ts";
import { type ClientName, HOOK_PROGRAM } from "../../clients/facts.ts";
import { type Installation, installHooks, uninstallHooks } from "../../hooks/install.ts";
import { type HookStatus, hookStatus, lastStop } from "../../hooks/status.ts";
import { openRepo } from "../../repo/repo.ts";
import type { Invocation } from "../../runs/invocation.ts";
import type { CommandOutcome } from "../outcome.ts";
import { localTime, paint, table } from "../terminal.ts";

function installationText({ file, changed, trustStep, programFound, isIgnored }: Installation): string {
  const missing = `${HOOK_PROGRAM} is neither in this project nor on PATH, so nothing is guarded yet. Run \`npm link\` in ${packageRoot}`;
  return [
    changed
      ? `Added the hooks to ${file}. Commit it, and they guard your teammates' agents too.`
      : `${file} has the hooks already.`,
    ...(isIgnored ? [`Git ignores it, so add it with \`git add --force ${file}\`.`] : []),
    ...(programFound ? [] : [paint("yellow", missing)]),
    ...(trustStep ? [`Untrusted hooks are skipped. ${trustStep}`] : []),
  ].join("\n");
}

export async function installCommand({ cwd }: Invocation, client: ClientName): Promise<CommandOutcome> {
  const installation = await installHooks(cwd, client);
  return { json: installation, text: () => installationText(installation) };
}

export async function uninstallCommand({ cwd }: Invocation, client: ClientName): Promise<CommandOutcome> {
  const result = await uninstallHooks(cwd, client);
  const text = result.changed
    ? `Took the hooks out of ${result.file}.`
    : `${result.file} has none of Fairgreen's hooks.`;
  return { json: result, text: () => text };
}

function stateOf({ client, installed, missingEvents, lastFiredAt, trustStep }: HookStatus): string {
  if (!installed) return "not installed";
  if (missingEvents.length > 0)
    return `no hook for ${missingEvents.join(", ")}. Run \`fairgreen hooks install ${client}\`.`;
  return lastFiredAt ? `last fired ${localTime(lastFiredAt)}` : `installed, and never fired. ${trustStep ?? ""}`;
}

export async function hookStatusCommand({ cwd }: Invocation): Promise<CommandOutcome> {
  const repo = await openRepo(cwd);
  const clients = hookStatus(repo);
  const stop = lastStop(repo);
  const rows = table(clients.map((status) => [status.client, stateOf(status)]));
  const said = [stop?.refusal, stop?.notice].filter(Boolean).join("\n") || "It had nothing to report.";
  const last = stop ? ["", paint("bold", `What the last stop said, ${localTime(stop.at)}`), said] : [];
  return { json: { clients, lastStop: stop }, text: () => [...rows, ...last].join("\n") };
}
