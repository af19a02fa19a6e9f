#!/usr/bin/env node
import yargs from "yargs";
import { hideBin } from "yargs/helpers";
import { CannotRun } from "../diagnostics/diagnostic.js";
import { starterNames } from "../scaffold/starter-names.js";
import { ownVersion } from "../workspace/version.js";
import { type Format, formatOption, outOption, specsPositional } from "./options.js";

/** A command's module loads only when it runs, so that help and completion are quick. */
function lazily<Options extends object>(
  load: () => Promise<{ run: (options: Options) => Promise<number> }>,
) {
  return async (options: Options & { format?: Format }): Promise<void> => {
    try {
      process.exitCode = await (await load()).run(options);
    } catch (error) {
      await fail(error, options.format);
    }
  };
}

async function fail(error: unknown, format: Format = "text"): Promise<void> {
  process.exitCode = (await import("./report.js")).printFailure(format, error);
}

const cli = yargs(hideBin(process.argv))
  .scriptName("mcpgen")
  .usage("$0 <command>\n\nGenerates a typed, tested MCP server from a short YAML spec.")
  .command(
    "init [dir]",
    "Start a project, or add mcpgen to a package",
    (command) =>
      command
        .positional("dir", { type: "string", default: ".", describe: "The project's folder" })
        .option("template", {
          choices: starterNames,
          describe: "The spec to start from",
          defaultDescription: "hr",
        })
        .option("yes", { alias: "y", type: "boolean", default: false, describe: "Ask nothing" })
        .option("install", {
          type: "boolean",
          default: true,
          describe: "Install the packages; --no-install skips it",
        })
        .example("$0 init my-server --template blank", "A new project in my-server/"),
    lazily(() => import("./init.js")),
  )
  .command(
    "generate [specs..]",
    "Write the servers and their tests",
    (command) =>
      command
        .positional("specs", specsPositional)
        .options({ out: outOption, format: formatOption })
        .option("allow-drop", {
          type: "string",
          array: true,
          nargs: 1,
          describe: "An entity or entity.field whose stored values the migration may drop",
        })
        .option("watch", {
          alias: "w",
          type: "boolean",
          default: false,
          describe: "Run again when a spec or its files change",
        })
        .example("$0 generate --watch", "Keep generated/ up to date"),
    lazily(() => import("./generate.js")),
  )
  .command(
    "check [specs..]",
    "Fail if the generated files are out of date",
    (command) =>
      command
        .positional("specs", specsPositional)
        .options({ out: outOption, format: formatOption })
        .example("$0 check --format github", "Annotate a pull request"),
    lazily(() => import("./check.js")),
  )
  .command(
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
    lazily(() => import("./call.js")),
  )
  .completion("completion", "Print a script for shell completion")
  .epilogue("Exit status: 0 fine, 1 findings, 2 could not run.")
  .version(ownVersion)
  .alias("help", "h")
  .locale("en")
  .demandCommand(1, "name a command")
  .strictCommands()
  .strict()
  .check((options) => {
    const repeated = Object.keys(options).find(
      (name) =>
        !["_", "specs", "allow-drop", "allowDrop"].includes(name) && Array.isArray(options[name]),
    );
    return repeated === undefined || `--${repeated} is given twice`;
  })
  .fail((message, error: unknown) => {
    throw message ? new CannotRun(message.replace(/\s*\n\s*/g, " "), "see `mcpgen --help`") : error;
  });

try {
  await cli.parseAsync();
} catch (error) {
  await fail(error);
}
