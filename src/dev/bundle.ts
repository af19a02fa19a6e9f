import { existsSync } from "node:fs";
import { isBuiltin } from "node:module";
import { dirname, join, resolve, sep } from "node:path";
import { pathToFileURL } from "node:url";
import { build, type BuildFailure, type Message, type Plugin } from "esbuild";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { runtimeFolder } from "../emit/source-file.js";
import { decode } from "../runtime/data/decode.js";
import type { StoreOptions } from "../runtime/store/options.js";
import type { Sources } from "../spec/sources.js";
import { rangeOf } from "../workspace/package.js";
import { foldersUpFrom, type Project } from "../workspace/project.js";
import type { Draft } from "./render.js";

export interface Launch {
  /** These replace whatever a flag or a variable says. */
  readonly store: StoreOptions;
  /** Variables that are set only while the store opens. */
  readonly placeholders: Record<string, string>;
}

const largestModule = 64 * 2 ** 20;

/** A bundle has one `import.meta`, and each file must go on finding its neighbours. */
const locations = {
  "import.meta.url": "__here.url",
  "import.meta.filename": "__here.filename",
  "import.meta.dirname": "__here.dirname",
  __filename: "__here.filename",
  __dirname: "__here.dirname",
};

/** Takes the place of `main.ts`. */
function entryText({ store, placeholders }: Launch): string {
  return `import "../${runtimeFolder}/server/stdout.js";
import { main } from "../${runtimeFolder}/server/main.js";
import { definition, openStore } from "./index.js";

const placeholders = ${JSON.stringify(placeholders)};
await main({
  definition,
  async openStore(options) {
    Object.assign(process.env, placeholders);
    const backend = await openStore({ ...options, ...${JSON.stringify(store)} });
    for (const name in placeholders) delete process.env[name];
    return backend;
  },
});`;
}

/** Joins the draft and the user's modules into `outfile`, as if the draft had been written. */
export async function bundle(
  project: Project,
  draft: Draft,
  launch: Launch,
  outfile: string,
  sources: Sources,
): Promise<Diagnostic[]> {
  const entry = join(project.out, draft.server.name, "main.ts");
  const starters = [...draft.starters].filter(
    ([file]) => !(sources.read(file, largestModule) instanceof Uint8Array),
  );
  const unwritten = new Map([...draft.files, ...starters, [entry, entryText(launch)]]);
  try {
    await build({
      absWorkingDir: project.root,
      entryPoints: [entry],
      outfile,
      bundle: true,
      format: "esm",
      platform: "node",
      target: "node20.19",
      // As Node resolves packages, for it is Node that loads them.
      conditions: [],
      preserveSymlinks: true,
      sourcemap: "inline",
      sourcesContent: false,
      logLevel: "silent",
      define: locations,
      banner: {
        js: `const require = process.getBuiltinModule("module").createRequire(import.meta.url);`,
      },
      plugins: [overlay(unwritten, sources)],
    });
    return [];
  } catch (error) {
    if (!isFailure(error)) throw error;
    return error.errors.map((it) => diagnosticOf(it, project, sources, unwritten));
  }
}

/** Lays unwritten files over the disk, leaves packages where they are, and has the rest watched. */
function overlay(unwritten: ReadonlyMap<string, string>, sources: Sources): Plugin {
  return {
    name: "overlay",
    setup(bundler) {
      bundler.onResolve({ filter: /^/ }, async ({ path, importer, kind, pluginData }) => {
        if (pluginData === overlay || isBuiltin(path)) return undefined;
        const folder = dirname(importer);
        const isPath = path.startsWith(".") || kind === "entry-point";
        const wanted = isPath ? resolve(folder, path) : path;
        const source = /\.m?[jt]s$/.test(wanted) ? wanted.replace(/js$/, "ts") : `${wanted}.ts`;
        if (unwritten.has(source)) return { path: source };
        const resolveDir = foldersUpFrom(folder).find((it) => existsSync(it)) ?? folder;
        const found = await bundler.resolve(wanted, { kind, resolveDir, pluginData: overlay });
        if (found.errors.length > 0) {
          if (isPath) sources.read(source, 0);
          return {
            errors: [{ text: `cannot find \`${path}\``, detail: isPath ? undefined : path }],
          };
        }
        if (!found.path.includes(`${sep}node_modules${sep}`) || /\.[cm]?ts$/.test(found.path))
          return { path: found.path, external: found.external };
        return {
          path: kind === "require-call" ? found.path : pathToFileURL(found.path).href,
          external: true,
        };
      });
      bundler.onLoad({ filter: /^/, namespace: "file" }, ({ path }) => {
        const text = unwritten.get(path) ?? textOf(path, sources);
        if (text === undefined) return undefined;
        const here = { url: pathToFileURL(path).href, filename: path, dirname: dirname(path) };
        const asks =
          /\.[cm]?[jt]sx?$/.test(path) && Object.keys(locations).some((it) => text.includes(it));
        // On the first line, so that line numbers hold.
        const contents = asks ? `const __here = ${JSON.stringify(here)};${text}` : text;
        return { contents, loader: "default" };
      });
    },
  };
}

function textOf(file: string, sources: Sources): string | undefined {
  const bytes = sources.read(file, largestModule);
  return bytes instanceof Uint8Array ? decode(bytes).text : undefined;
}

function isFailure(error: unknown): error is BuildFailure {
  return error instanceof Error && "errors" in error;
}

function diagnosticOf(
  { text: message, location, detail }: Message,
  { root }: Project,
  sources: Sources,
  unwritten: ReadonlyMap<string, string>,
): Diagnostic {
  const name = typeof detail === "string" && /^(?:@[^/]+\/)?[^/]+/.exec(detail)?.[0];
  const hint = name ? `run: npm install "${name}@${rangeOf(name)}"` : undefined;
  const file = resolve(root, location?.file ?? "");
  const text = location && !unwritten.has(file) ? textOf(file, sources) : undefined;
  if (!location || text === undefined) return { code: "cannot-run", message, hint };
  const lines = text.split("\n", location.line - 1).reduce((sum, it) => sum + it.length + 1, 0);
  // esbuild counts columns in bytes.
  const start = lines + Buffer.from(location.lineText).toString("utf8", 0, location.column).length;
  const excerpt = { text, start, end: start + location.length };
  return { code: "cannot-run", message, hint, location: { file, excerpt } };
}
