import { dirname, isAbsolute, join, resolve } from "node:path";
import type { Engine } from "../database/engine.js";
import { portablePath } from "../diagnostics/paths.js";
import type { Server } from "../model/model.js";
import type { Setting } from "../runtime/common/setting.js";
import { Code, stringLiteral } from "./text.js";

/** Where a project's files are. Both are absolute, and neither reaches the output. */
export interface Layout {
  readonly root: string;
  readonly out: string;
}

interface ServerLayout {
  readonly server: Server;
  readonly layout: Layout;
}

/** The project's root, as seen from a file in the server's folder. */
export function rootUrl({ server, layout }: ServerLayout): Code {
  const root = portablePath(join(layout.out, server.name), layout.root)
    .split("/")
    .map(encodeURIComponent)
    .join("/");
  return new Code(`new URL(${stringLiteral(`${root || "."}/`)}, import.meta.url)`);
}

export function databasePath(project: ServerLayout): Setting {
  const { storage, name } = project.server;
  return storage.path === undefined ? `.data/${name}.db` : fromRoot(project, storage.path);
}

/** Where the server's database is on this engine: its path from the project root, or its URL. */
export function databaseSetting(project: ServerLayout, { location }: Engine): Setting {
  return location.key === "path" ? databasePath(project) : project.server.storage.url;
}

/** A spec's paths start at the spec; the server's start at the project root. */
export function fromRoot({ server, layout }: ServerLayout, path: Setting): Setting {
  const rebase = (it: string) =>
    isAbsolute(it) || /^[A-Za-z]:[\\/]/.test(it)
      ? it
      : portablePath(layout.root, resolve(dirname(server.file), it));
  if (typeof path === "string") return rebase(path);
  return { env: path.env, ...(path.default !== undefined && { default: rebase(path.default) }) };
}
