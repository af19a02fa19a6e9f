import type { Argv } from "yargs";
import { lazyHandler } from "../lazy-handler.js";
import {
  formatOption,
  installOption,
  outOption,
  specsPositional,
  strictOption,
} from "../options.js";

const allowDropOption = {
  type: "string",
  array: true,
  nargs: 1,
  describe: "An entity or entity.field whose stored values the migration may drop",
} as const;

export function addGeneratingCommands(cli: Argv): Argv {
  return cli
    .command(
      "generate [specs..]",
      "Write the servers and their tests",
      (command) =>
        command
          .positional("specs", specsPositional)
          .options({ out: outOption, format: formatOption })
          .option("allow-drop", allowDropOption)
          .option("watch", {
            alias: "w",
            type: "boolean",
            default: false,
            describe: "Run again when a spec or its files change",
          })
          .example("$0 generate --watch", "Keep generated/ up to date"),
      lazyHandler(() => import("../generate.js")),
    )
    .command(
      "check [specs..]",
      "Fail on stale generated files, lint errors or an exceeded budget",
      (command) =>
        command
          .positional("specs", specsPositional)
          .options({ out: outOption, format: formatOption, strict: strictOption })
          .option("database", {
            type: "boolean",
            default: false,
            describe: "Also compare unmanaged specs with their live databases",
          })
          .example("$0 check --format github", "Annotate a pull request"),
      lazyHandler(() => import("../check.js")),
    )
    .command(
      "upgrade [specs..]",
      "Bring the project to this version of mcpgen",
      (command) =>
        command
          .positional("specs", specsPositional)
          .options({ out: outOption, "allow-drop": allowDropOption, install: installOption })
          .example("$0 upgrade", "Update the runtime, the packages and the generated code"),
      lazyHandler(() => import("../upgrade.js")),
    );
}
