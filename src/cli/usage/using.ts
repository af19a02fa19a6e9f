import type { Argv } from "yargs";
import { lazily } from "../lazily.js";
import { outOption } from "../options.js";

export function addUsingCommands(cli: Argv): Argv {
  return cli.command(
    "call <spec> [tool] [json]",
    "Call one tool through a real client",
    (command) =>
      command
        .positional("spec", { type: "string", demandOption: true, describe: "The server's spec" })
        .positional("tool", {
          type: "string",
          describe: "The tool's name; without it, the tools are listed",
        })
        .positional("json", { type: "string", describe: "The arguments, as a JSON object" })
        .option("out", outOption)
        .option("storage", {
          type: "string",
          requiresArg: true,
          describe: "memory leaves the database alone",
        })
        .example(`$0 call specs/hr.yaml get_employee '{"employee_id": 1}'`, ""),
    lazily(() => import("../call.js")),
  );
}
