import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { buildSync } from "esbuild";
import { globSync } from "tinyglobby";
import { Project } from "./project.js";

/**
 * Compiles a generated server and its handlers, file by file, and returns the path of its `main.js`.
 * It starts in a third of the time that it takes through tsx.
 */
export function transpile(project, name) {
  const [root, copy] = [project.path("."), new Project()];
  const [from, to] = [copy.root, root].map((it) => JSON.stringify(pathToFileURL(it).href));
  const sources = [`generated/${name}/**/*.ts`, "specs/**/*.{ts,js}"];
  buildSync({
    absWorkingDir: root,
    entryPoints: globSync(sources, { cwd: root, ignore: [`generated/${name}/test`] }),
    outbase: ".",
    outdir: copy.root,
    target: `node${process.versions.node}`,
    // Each module finds its data files from the place of its source.
    banner: { js: `import.meta.url = ${to} + import.meta.url.slice(${from}.length);` },
  });
  return join(copy.root, "generated", name, "main.js");
}
