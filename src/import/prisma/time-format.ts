import { readTextFile, type Sources } from "../../spec/sources.js";
import type { ModelField } from "../database/models.js";
import { packageRootOf } from "./address.js";
import type { Block } from "./syntax.js";

const maxBytes = 2 ** 20;
const asksForMilliseconds = /^[^/*\n]*\btimestampFormat\s*:\s*["'`]unixepoch-ms/m;

/**
 * Returns how the client writes times to a file. Prisma's own engine wrote milliseconds. The driver
 * adapters, which are all that is left since the URL moved out of the schema, write text unless the
 * application's code gives them an option.
 */
export function timeFormatOf(
  datasource: Block,
  blocks: readonly Block[],
  sources: Sources,
): ModelField["timeFormat"] {
  const namesAdapter = blocks.some(
    ({ settings }) =>
      settings.get("engineType")?.text === "client" ||
      settings.get("previewFeatures")?.items.some(({ text }) => text === "driverAdapters"),
  );
  if (!namesAdapter && datasource.settings.has("url")) return "unixepoch-ms";
  const root = packageRootOf(datasource, sources);
  const files = root === undefined ? [] : sources.glob("**/*.{ts,mts,cts,js,mjs,cjs}", root);
  const hasOption = files.some((it) =>
    asksForMilliseconds.test(readTextFile(sources, it, maxBytes) ?? ""),
  );
  return hasOption ? "unixepoch-ms" : "iso8601";
}
