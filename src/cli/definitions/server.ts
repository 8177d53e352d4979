import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { ROLES } from "../../store/schema/members.ts";
import { execute } from "../execute.ts";
import { port } from "./values.ts";

const DEFAULT_PORT = 4747;

const members = (): Promise<typeof import("../commands/members.ts")> => import("../commands/members.ts");

function siteUrl(text: string): URL {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url && /^https?:$/.test(url.protocol) && url.href === `${url.origin}/`) return url;
  throw new InvalidArgumentError("Write it as https://fairgreen.example.com, with no path.");
}

export function addServer(program: Command): void {
  program.commandsGroup("The dashboard:");
  program
    .command("serve")
    .description("start the dashboard, the API and the schedules")
    .option("--port <n>", "0 takes any free port", port, DEFAULT_PORT)
    .option("--host <address>", "where to listen", "127.0.0.1")
    .addOption(
      new Option("--public-url <url>", "the address that people open, behind a proxy")
        .env("FAIRGREEN_PUBLIC_URL")
        .argParser(siteUrl),
    )
    .action((options) => execute(async (from) => (await import("../commands/serve.ts")).serveCommand(from, options)));
  addMembers(program.command("members").description("list, add and remove the people who may sign in"));
  addTokens(program.command("tokens").description("list, make and revoke personal tokens"));
}

function addMembers(group: Command): void {
  group
    .command("list", { isDefault: true })
    .description("every member, with their role")
    .action(() => execute(async (from) => (await members()).membersCommand(from)));
  group
    .command("add <name>")
    .description("add a member, and print their first token")
    .addOption(new Option("--role <role>", "what they may do").choices(ROLES).default("viewer"))
    .action((name, { role }) => execute(async (from) => (await members()).addCommand(from, name, role)));
  group
    .command("role <name>")
    .description("change a member's role")
    .addArgument(new Argument("<role>").choices(ROLES))
    .action((name, role) => execute(async (from) => (await members()).roleCommand(from, name, role)));
  group
    .command("remove <name>")
    .description("remove a member, and revoke their tokens")
    .action((name) => execute(async (from) => (await members()).removeCommand(from, name)));
}

function addTokens(group: Command): void {
  group
    .command("list", { isDefault: true })
    .description("your tokens; for an admin, everyone's")
    .action(() => execute(async (from) => (await members()).tokensCommand(from)));
  group
    .command("create <label>")
    .description("make a token, and print it once")
    .option("--member <name>", "for another member")
    .action((label, { member }) => execute(async (from) => (await members()).createCommand(from, { label, member })));
  group
    .command("revoke <id>")
    .description("end a token at once")
    .action((id) => execute(async (from) => (await members()).revokeCommand(from, id)));
}
