// How the time of a call and the server's memory grow with 100 times the rows.
// npm run bench:scale -- sqlite|postgres [managed|unmanaged|relations]. PostgreSQL needs MCP_TEST_POSTGRES_URL.
import { compareSizes } from "./compare.js";
import { managed } from "./managed.js";
import { relations } from "./relations.js";
import { unmanaged } from "./unmanaged.js";

const [storage = "sqlite", only] = process.argv.slice(2);
const maxRatio = 3;

const parts = Object.entries({ managed, unmanaged, relations }).filter(
  ([name]) => name === (only ?? name),
);
if (parts.length === 0)
  throw new Error(`There is no part ${only}: give managed, unmanaged or relations`);
for (const [name, subject] of parts) {
  console.log(`${name}\n`);
  if ((await compareSizes(subject, storage)) <= maxRatio) continue;
  console.error(`A call took more than ${maxRatio} times as long.`);
  process.exitCode = 1;
}
