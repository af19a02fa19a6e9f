import type { Argv } from "yargs";
import { lazyHandler } from "../lazy-handler.js";
import { formatOption, outOption, specsPositional, strictOption } from "../options.js";

export function addReviewingCommands(cli: Argv): Argv {
  return cli
    .command(
      "lint [specs..]",
      "Find design problems in the specs",
      (command) =>
        command
          .positional("specs", specsPositional)
          .options({ out: outOption, format: formatOption, strict: strictOption }),
      lazyHandler(() => import("../lint.js")),
    )
    .command(
      "cost [specs..]",
      "Count the tokens of the tool list and of results",
      (command) =>
        command
          .positional("specs", specsPositional)
          .options({ out: outOption, format: formatOption }),
      lazyHandler(() => import("../cost.js")),
    )
    .command(
      "diff [specs..]",
      "Fail if a change would break callers",
      (command) =>
        command
          .positional("specs", specsPositional)
          .option("against", {
            type: "string",
            requiresArg: true,
            demandOption: true,
            describe: "A git branch, tag or commit, or a surface.json",
          })
          .options({
            out: outOption,
            format: { ...formatOption, choices: [...formatOption.choices, "markdown"] as const },
          })
          .example(
            "$0 diff --against origin/main --format markdown",
            "Write a comment for a pull request",
          ),
      lazyHandler(() => import("../diff.js")),
    );
}
