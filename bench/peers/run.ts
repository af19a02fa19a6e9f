// One workload on the built server and on its peers. Every reply is checked. Arguments choose parts.
import { existsSync } from "node:fs";
import { newRevision, oldRevision } from "../support/clients.js";
import { machine } from "../support/figures.js";
import { dataFolder } from "../support/project.js";
import { type Call, create, get, search } from "./calls.js";
import { chinookRates } from "./chinook.js";
import {
  builtServer,
  type Contender,
  onPostgres,
  onSqlite,
  spec,
  sqliteProject,
  writingToSqlite,
} from "./contenders.js";
import { freshProcess } from "./fresh.js";
import { withLogin } from "./login.js";
import { httpEntrant, race, stdioEntrant } from "./race.js";
import { printRows, repeated, type Row, runs } from "./table.js";

const revisions = [oldRevision, newRevision];
const namesOf = (contenders: readonly Contender[]) => contenders.map(({ name }) => name);

const overStdio = (contenders: readonly Contender[], call: Call) =>
  repeated(() => race(contenders.map((it) => () => stdioEntrant(it, call))));

async function reads(contenders: readonly Contender[]): Promise<Row[]> {
  const rows: Row[] = [
    ["Get, stdio", await overStdio(contenders, get)],
    ["Search, stdio", await overStdio(contenders, search)],
  ];
  for (const revision of revisions) {
    const starts = contenders.map((it) => () => httpEntrant(it, get, revision));
    rows.push([`Get, HTTP, ${revision}`, await repeated(() => race(starts))]);
  }
  return rows;
}

const parts: Record<string, () => Promise<void>> = {
  async fresh() {
    const contenders = await onSqlite();
    printRows("A fresh process", namesOf(contenders), await freshProcess(contenders));
  },
  async sqlite() {
    const contenders = await onSqlite();
    printRows("Calls per second on SQLite", namesOf(contenders), await reads(contenders));
  },
  async postgres() {
    const contenders = await onPostgres();
    printRows("Calls per second on PostgreSQL", namesOf(contenders), await reads(contenders));
  },
  async create() {
    const rows: Row[] = [
      ["SQLite, rollback journal", await overStdio(writingToSqlite("delete"), create)],
      ["SQLite, write-ahead log", await overStdio(writingToSqlite("wal"), create)],
      ["PostgreSQL", await overStdio(await onPostgres(), create)],
    ];
    printRows("Creates per second, stdio", ["mcpgen", "Toolbox"], rows);
  },
  async query() {
    if (!existsSync(dataFolder)) console.log(`Chinook is skipped: there is no ${dataFolder}.\n`);
    else printRows("Chinook questions per second", ["mcpgen", "Toolbox"], await chinookRates());
  },
  async login() {
    const { contender, tokenOf } = await withLogin();
    const open = builtServer(sqliteProject(), spec, "Without");
    const rows: Row[] = [];
    for (const revision of revisions) {
      const starts = [
        () => httpEntrant(contender, get, revision, tokenOf),
        () => httpEntrant(open, get, revision),
      ];
      rows.push([`HTTP, ${revision}`, await repeated(() => race(starts))]);
    }
    printRows("Gets per second, with a JWT and a row rule", namesOf([contender, open]), rows);
  },
};

const chosen = process.argv.slice(2);
console.log(`${machine()}; ${runs} runs\n`);
for (const name of chosen.length > 0 ? chosen : Object.keys(parts)) {
  const part = parts[name];
  if (!part) throw new Error(`There is no part ${name}. Use ${Object.keys(parts).join(", ")}.`);
  await part();
}
process.exit();
