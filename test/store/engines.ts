import { openRepo } from "../../src/repo/repo.ts";
import { openLocalStore, openTeamStore } from "../../src/store/store.ts";
import { sharedPostgres } from "../support/postgres.ts";
import { makeProject } from "../support/project.ts";

/** For `describe.each`: `open` makes a project on an empty store of that engine. */
export function bothEngines(postgres = sharedPostgres()) {
  const sqlite = async (_, files) => {
    const project = makeProject(files);
    return { project, store: await openLocalStore(await openRepo(project.root)) };
  };
  const team = async (context, files) => {
    const url = await (await postgres(context)).newDatabase();
    const project = makeProject(files, { env: { FAIRGREEN_DATABASE_URL: url } });
    return { project, store: await openTeamStore(await openRepo(project.root), url) };
  };
  return [
    { name: "SQLite", open: sqlite },
    { name: "PostgreSQL", open: team },
  ];
}
