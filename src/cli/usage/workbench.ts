import type { Argv } from "yargs";
import { lazyHandler } from "../lazy-handler.js";
import { outOption } from "../options.js";

export function addWorkbenchCommand(cli: Argv): Argv {
  return cli.command(
    "dev [spec]",
    "Try a server in the browser, on a throwaway copy of its data",
    (command) =>
      command
        .positional("spec", {
          type: "string",
          describe: "The server's spec",
          defaultDescription: "the only one in specs/",
        })
        .option("port", {
          type: "string",
          requiresArg: true,
          describe: "The page's port; 0 picks one",
          defaultDescription: "4747, or a free one",
        })
        .option("open", {
          type: "boolean",
          default: true,
          describe: "Open the page in a browser; --no-open does not",
        })
        .option("role", {
          type: "string",
          requiresArg: true,
          describe: "The role to call as, where the spec has access rules",
          defaultDescription: "the spec's first",
        })
        .option("claim", {
          type: "string",
          requiresArg: true,
          describe: "That caller's claims, as team=1,sub=ada",
        })
        .option("out", outOption),
    lazyHandler(() => import("../dev.js")),
  );
}
