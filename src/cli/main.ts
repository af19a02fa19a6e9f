#!/usr/bin/env node
import yargs from "yargs";
import { hideBin, Parser } from "yargs/helpers";
import { ownVersion } from "../workspace/version.js";
import { fail } from "./lazy-handler.js";
import { addGeneratingCommands } from "./usage/generating.js";
import { addReviewingCommands } from "./usage/reviewing.js";
import { addStartingCommands } from "./usage/starting.js";
import { addUsingCommands } from "./usage/using.js";
import { addWorkbenchCommand } from "./usage/workbench.js";

const groups = [
  addStartingCommands,
  addGeneratingCommands,
  addReviewingCommands,
  addUsingCommands,
  addWorkbenchCommand,
];

// The build bundles this file's imports, so a `CannotRunError` imported here would be a different
// class from the one that the commands use.
class UsageError extends Error {
  readonly hint: string | undefined;

  constructor(message: string, [word]: readonly string[]) {
    super(message.replace(/\s*\n\s*/g, " "));
    // Any other error means that yargs accepted the first word as a command.
    const isAboutCommand = word && !word.startsWith("-") && !message.startsWith("Unknown command");
    const help = isAboutCommand ? `mcpgen ${word} --help` : "mcpgen --help";
    this.hint = message.endsWith("?") ? undefined : `see \`${help}\``;
  }
}

const words = hideBin(process.argv);

const cli = groups
  .reduce((all, add) => add(all), yargs(words))
  .scriptName("mcpgen")
  .usage("$0 <command>\n\nGenerates a typed, tested MCP server from a short YAML spec.")
  .completion("completion", "Print a script for shell completion")
  .epilogue("Exit status: 0 success, 1 findings, 2 could not run.")
  .version(ownVersion)
  .alias("help", "h")
  .locale("en")
  // This string comes from the English locale file of yargs, which the build leaves out.
  .updateStrings({ "Implications failed:": "Missing dependent arguments:" })
  .demandCommand(1, "name a command")
  .recommendCommands()
  .strictCommands()
  .strict()
  .check((options, declared) => {
    // Despite its type, the second argument has the names of the command's options of each kind.
    const repeatable = ["_", declared["array"] ?? []].flat();
    const repeated = Object.keys(options).find(
      (name) => !repeatable.includes(Parser.decamelize(name)) && Array.isArray(options[name]),
    );
    return repeated === undefined || `--${repeated} is given twice`;
  })
  .fail((message, error: unknown) => {
    throw message ? new UsageError(message, words) : error;
  });

try {
  await cli.parseAsync();
} catch (error) {
  const { CannotRunError } = await import("../diagnostics/diagnostic.js");
  await fail(error instanceof UsageError ? new CannotRunError(error.message, error.hint) : error);
}
