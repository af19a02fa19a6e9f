// Only a server with an `explore` tool imports this, and its first query loads the SQL parser.
export { EntityExplorer } from "../explore/explorer.js";
export { selectedRows, tableLines } from "../explore/outputs.js";
