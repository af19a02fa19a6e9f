import { readFileSync } from "node:fs";
import { build } from "esbuild";

// Builds the page of `mcpgen dev`, so that the package needs no UI library.
await build({
  entryPoints: ["main.tsx", "style.css", "index.html", "icon.svg"].map((it) => `workbench/${it}`),
  outdir: "dist/workbench",
  bundle: true,
  minify: true,
  format: "esm",
  target: "es2022",
  loader: { ".html": "copy", ".svg": "copy" },
  banner: { js: `/* Includes Preact.\n\n${readFileSync("node_modules/preact/LICENSE", "utf8")}*/` },
});
