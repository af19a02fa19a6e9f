// This entry point runs a server as a program. Importing it redirects all printed output to
// standard error, so it must come before the user's own modules.
import "../node/stdout.js";

export { databaseCommands } from "../node/commands.js";
export { main } from "../node/main.js";
