// Whole questions through `query`: their tokens against Toolbox's, and their time against the database's own.
// It needs PostgreSQL's programs, and for the tokens the public data sets. An argument runs one part.
import { existsSync } from "node:fs";
import { machine } from "../support/figures.js";
import { temporaryCluster } from "../support/postgres.js";
import { dataFolder } from "../support/project.js";
import { inCluster, inSqliteFile, printTimes } from "./speed.js";
import { chinookCosts, printCosts, sqlEvalCosts } from "./tokens.js";

const [only] = process.argv.slice(2);
const maxTokenRatio = 0.8;
const cluster = temporaryCluster();

console.log(`${machine()}. The calls are scripted: no model writes them.\n`);
if (!existsSync(dataFolder))
  console.log(`Tokens are skipped, because there is no ${dataFolder}.\n`);
else if (only !== "time") {
  const ratio = printCosts("Chinook on SQLite", await chinookCosts(dataFolder));
  printCosts("sql-eval on PostgreSQL", await sqlEvalCosts(dataFolder, cluster));
  if (ratio > maxTokenRatio) {
    console.error(`A question on Chinook took more than ${maxTokenRatio} times Toolbox's tokens.`);
    process.exitCode = 1;
  }
}
if (only !== "tokens") {
  await printTimes("SQLite", inSqliteFile());
  await printTimes("PostgreSQL", await inCluster(cluster));
}
