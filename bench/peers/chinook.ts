import { chinookFile, forSqlite, questions } from "../questions/chinook.js";
import { dataFolder } from "../support/project.js";
import { ask, importedServer, type Server, toolbox } from "../support/servers.js";
import { type Entrant, race } from "./race.js";
import { repeated, type Row } from "./table.js";

/** One turn of its caller asks every question, and each answer must be the same as the first time. */
async function entrant(
  server: Server,
  tool: string,
  statements: readonly string[],
  isNew: boolean,
): Promise<Entrant> {
  const answers = new Map<string, string>();
  let count = 0;
  const askAll = async () => {
    for (const sql of statements) {
      const text = await ask(server, tool, { sql: isNew ? `${sql} /* ${count++} */` : sql });
      if (text !== (answers.get(sql) ?? text)) throw new Error(`${sql} was answered with ${text}`);
      answers.set(sql, text);
    }
  };
  return { child: server.child, callers: [askAll] };
}

/** The questions per second of `query` and of Toolbox's `execute_sql`. */
export async function chinookRates(): Promise<Row[]> {
  const file = chinookFile(dataFolder);
  const start = importedServer(file);
  const ours = questions.map(({ sql }) => sql);
  const theirs = ours.map(forSqlite);
  const run = (isNew: boolean) => async () => {
    const rates = await race([
      async () => entrant(await start(), "query", ours, isNew),
      async () =>
        entrant(await toolbox("sqlite", { SQLITE_DATABASE: file }), "execute_sql", theirs, isNew),
    ]);
    return rates.map((it) => it * questions.length);
  };
  return [
    ["Repeated statements", await repeated(run(false))],
    ["A new text each time", await repeated(run(true))],
  ];
}
