import { statSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { CannotRunError, code } from "../diagnostics/diagnostic.js";
import { readDocument, type SurfaceDocument } from "../diff/document.js";
import type { Server } from "../model/model.js";
import { decode } from "../runtime/data/decode.js";
import { missingFile, readTextFile, type Sources } from "../spec/sources.js";
import { Commit } from "./git.js";
import { manifestName } from "./manifest.js";
import { completeFromSpec } from "./old-surface.js";
import { layoutOf, type Project } from "./project.js";
import { settingsIn } from "./settings.js";

/** What the specs are compared with. */
export interface Base {
  /** The surfaces, by server name. */
  readonly surfaces: ReadonlyMap<string, SurfaceDocument>;
  /** Absent if the base is a single surface file, which says nothing about other servers. */
  readonly commit?: Commit;
  /**
   * Reads a file as it was in the commit. If the base is a surface file, reads the current file.
   */
  readonly read: (file: string) => string | undefined;
  /**
   * Returns the migrations in a folder that the base lacks. Returns none if the base is a surface
   * file.
   */
  readonly migrationsAfter: (folder: string) => { file: string; text: string }[];
}

const maxSurfaceBytes = 64 * 2 ** 20;

export function baseOf(
  against: string,
  project: Project,
  servers: readonly Server[],
  sources: Sources,
): Base {
  const isFile = /\.json$/i.test(against) || statSync(against, { throwIfNoEntry: false })?.isFile();
  return isFile ? fromFile(against, servers, sources) : fromGit(against, project, servers, sources);
}

function fromFile(path: string, servers: readonly Server[], sources: Sources): Base {
  const bytes = sources.read(resolve(path), maxSurfaceBytes);
  if (!(bytes instanceof Uint8Array)) throw new CannotRunError(`${code(path)} ${bytes.reason}`);
  const surface = readDocument(decode(bytes).text, code(path));
  const { name } = surface.server;
  if (!servers.some((it) => it.name === name))
    throw new CannotRunError(
      `${code(path)} is the surface of ${code(name)}, and no spec here has that name`,
    );
  return {
    surfaces: new Map([[name, surface]]),
    read: (file) => readTextFile(sources, file, maxSurfaceBytes),
    migrationsAfter: () => [],
  };
}

function fromGit(
  ref: string,
  project: Project,
  servers: readonly Server[],
  sources: Sources,
): Base {
  const { root } = project;
  const commit = new Commit(root, ref);
  // The base may record another output folder.
  const settings = settingsIn(commit.read(join(root, "package.json")) ?? "{}");
  const out =
    [layoutOf(root, settings).out].find(
      (it) => project.out === project.usualOut && commit.list(join(it, manifestName)).length > 0,
    ) ?? project.out;
  const surfaces = commit
    .list(out)
    .map((path) => resolve(root, path))
    .filter((file) => basename(file) === "surface.json" && dirname(dirname(file)) === out)
    .map((file) =>
      readDocument(commit.read(file) ?? "", `${relative(root, file)} at ${code(ref)}`),
    );
  // Treating these servers as new would let every breaking change pass.
  const old = surfaces.length === 0 && servers.find(({ file }) => commit.list(file).length > 0);
  if (old)
    throw new CannotRunError(
      `${code(ref)} has ${relative(root, old.file)}, but no surface.json in ${relative(root, out)}`,
      "commit the generated files there, or give `--out` if they are in another folder",
    );
  const committed: Sources = {
    read(file) {
      const text = commit.read(file);
      return text === undefined ? missingFile : Buffer.from(text);
    },
    glob: (pattern, folder) =>
      sources.glob(pattern, folder).filter((it) => commit.list(it).length > 0),
  };
  const completed = surfaces.map((surface) => {
    const server = servers.find(({ name }) => name === surface.server.name);
    return server ? completeFromSpec(surface, server.file, committed) : surface;
  });
  return {
    surfaces: new Map(completed.map((it) => [it.server.name, it])),
    commit,
    read: (file) => commit.read(file),
    migrationsAfter(folder) {
      const existing = new Set(commit.list(folder).map((path) => resolve(root, path)));
      return sources
        .glob("*.sql", folder)
        .filter((file) => !existing.has(file))
        .map((file) => ({ file, text: readTextFile(sources, file, maxSurfaceBytes) ?? "" }));
    },
  };
}
