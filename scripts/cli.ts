import { readFileSync, writeFileSync } from "node:fs";
import { join, relative, sep } from "node:path";
import { build, type Plugin } from "esbuild";
import { globSync } from "tinyglobby";

// Bundles the entry point and yargs into one file. As about sixty separate modules they take longer
// to load than Node takes to start, and every command and completion would wait for that.

const entry = "dist/cli/main.js";

const commandsApart: Plugin = {
  name: "commands apart",
  setup: (bundler) =>
    bundler.onResolve({ filter: /^\./ }, ({ kind, path, resolveDir }) => {
      if (kind !== "dynamic-import") return undefined;
      const fromEntry = relative("src/cli", join(resolveDir, path)).replaceAll(sep, "/");
      return { path: `./${fromEntry}`, external: true };
    }),
};

// The help is ASCII, so it needs no Unicode tables.
const plainWidths: Plugin = {
  name: "plain widths",
  setup: (bundler) =>
    bundler.onLoad({ filter: /[\\/]string-width[\\/]/ }, () => ({
      contents: "export default (text) => text.length;",
    })),
};

const { outputFiles, metafile } = await build({
  entryPoints: ["src/cli/main.ts"],
  outfile: entry,
  bundle: true,
  platform: "node",
  format: "esm",
  plugins: [commandsApart, plainWidths],
  metafile: true,
  write: false,
});

const packages = Object.keys(metafile.inputs).flatMap(
  (path) => /.*node_modules\/[^/]+/.exec(path) ?? [],
);
const notices = globSync([...new Set(packages)].map((it) => `${it}/{license,LICENSE}*`))
  .sort()
  .map((file) => `/* ${file.split("/").at(-2)}\n\n${readFileSync(file, "utf8")}*/\n`);
writeFileSync(entry, [outputFiles[0]?.text, ...notices].join("\n"));
