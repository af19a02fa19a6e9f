import { dirname, join } from "node:path";
import { parseEnv } from "node:util";
import { foldersUpFrom } from "../../diagnostics/paths.js";
import { readTextFile, type Sources } from "../../spec/sources.js";
import type { Block } from "./syntax.js";

/** Where the application finds its database. */
export interface Address {
  /** The environment variable, if the URL is in one. */
  readonly variable: string | undefined;
  /** The URL, if it could be found. It may hold a password. */
  readonly url: string | undefined;
  /** The folder that a relative `file:` URL starts from. */
  readonly folder: string;
}

const maxBytes = 2 ** 20;
const configFiles = ["prisma.config", ".config/prisma"].flatMap((name) =>
  ["ts", "mts", "cts", "js", "mjs", "cjs"].map((extension) => `${name}.${extension}`),
);

/** The configuration is a program, which is not run. These are the forms that Prisma's manual gives it. */
const urlInConfig =
  /^(?:(?!\/\/).)*?\burl\s*:\s*(?:["'`]([^"'`$]+)["'`]|env(?:<\w+>)?\(\s*["'`](\w+)|(?:`\$\{)?process\.env(?:\.|\[["'`])(\w+))/m;

export function addressOf(datasource: Block, sources: Sources): Address {
  const { settings, place } = datasource;
  const read = (folder: string, name: string) =>
    readTextFile(sources, join(folder, name), maxBytes);
  const own = dirname(place.file.path);
  const root = packageRootOf(datasource, sources) ?? dirname(own);
  const folders = foldersUpFrom(own).filter((it) => it.startsWith(root));
  const address = (folder: string, url: string | undefined, variable: string | undefined) => {
    if (variable === undefined) return { folder, url, variable };
    const saved = folders.map((it) => parseEnv(read(it, ".env") ?? "")[variable]);
    return { folder, variable, url: process.env[variable] ?? saved.find(Boolean) };
  };
  // Where there are two, `url` may be that of Prisma's own proxy.
  const setting = settings.get("directUrl") ?? settings.get("url");
  if (setting?.kind === "string") return address(own, setting.text, undefined);
  if (setting) return address(own, undefined, setting.items[0]?.text);
  for (const folder of folders) {
    const config = configFiles.map((name) => read(folder, name)).find(Boolean);
    const [, url, variable, other] = urlInConfig.exec(config ?? "") ?? [];
    if (config)
      return address(folder, url, url ? undefined : (variable ?? other ?? "DATABASE_URL"));
  }
  return address(root, undefined, "DATABASE_URL");
}

/** Returns the folder of the package that the schema is in. */
export function packageRootOf({ place }: Block, sources: Sources): string | undefined {
  return foldersUpFrom(dirname(place.file.path)).find(
    (it) => readTextFile(sources, join(it, "package.json"), maxBytes) !== undefined,
  );
}
