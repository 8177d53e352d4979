import { Argument, type Command, InvalidArgumentError, Option } from "commander";
import { ROLES } from "../../store/schema/members.ts";
import { define } from "./define.ts";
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
  define(program, "serve", () => import("../commands/serve.ts"), "serveCommand")
    .description("start the dashboard, the API and the schedules")
    .option("--port <n>", "0 takes any free port", port, DEFAULT_PORT)
    .option("--host <address>", "where to listen", "127.0.0.1")
    .addOption(
      new Option("--public-url <url>", "the address that people open, behind a proxy")
        .env("FAIRGREEN_PUBLIC_URL")
        .argParser(siteUrl),
    );
  addMembers(program.command("members").description("list, add and remove the people who may sign in"));
  addTokens(program.command("tokens").description("list, make and revoke personal tokens"));
}

function addMembers(group: Command): void {
  define(group, "list", members, "membersCommand", { isDefault: true }).description("every member, with their role");
  define(group, "add <name>", members, "addCommand")
    .description("add a member, and print their first token")
    .addOption(new Option("--role <role>", "what they may do").choices(ROLES).default("viewer"));
  define(group, "role <name>", members, "roleCommand")
    .description("change a member's role")
    .addArgument(new Argument("<role>").choices(ROLES));
  define(group, "remove <name>", members, "removeCommand").description("remove a member, and revoke their tokens");
}

function addTokens(group: Command): void {
  define(group, "list", members, "tokensCommand", { isDefault: true }).description(
    "your tokens; for an admin, everyone's",
  );
  define(group, "create <label>", members, "createCommand")
    .description("make a token, and print it once")
    .option("--member <name>", "for another member");
  define(group, "revoke <id>", members, "revokeCommand").description("end a token at once");
}
