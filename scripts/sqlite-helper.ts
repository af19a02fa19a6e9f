import { writeFileSync } from "node:fs";
import { build } from "esbuild";

// Bundles the program of SQLite's helper process into one string, which the runtime passes to that
// process.

const folder = "src/runtime/engines/sqlite/helper";

const { outputFiles, metafile } = await build({
  entryPoints: [`${folder}/main.ts`],
  bundle: true,
  platform: "node",
  format: "cjs",
  target: "node20.19",
  packages: "external",
  metafile: true,
  write: false,
});

const packages = Object.values(metafile.outputs)
  .flatMap(({ imports }) => imports)
  .filter(({ path }) => !path.startsWith("node:"));
if (packages.length > 0)
  throw new Error(`The helper can load no package, but imports ${packages[0]?.path}`);

const text = outputFiles[0]?.text.replace(/[\\`]|\$\{/g, "\\$&");
writeFileSync(
  `${folder}/program.ts`,
  `/** Built from the runtime's engines/sqlite/helper/main.ts. */\nexport const program: string = \`${text}\`;\n`,
);
