import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, relative, resolve } from "node:path";
import { importSource, type ImportOptions } from "../scaffold/import-source.js";
import { locate } from "../workspace/project.js";
import { generateCommand } from "./generate-command.js";
import type { Format } from "./options.js";
import { print } from "./report.js";

interface Options extends ImportOptions {
  readonly source: string;
  readonly out?: string | undefined;
  readonly format: Format;
}

export async function run({ source, out, format, ...options }: Options): Promise<number> {
  const { root } = locate({ cwd: process.cwd() });
  const destination = { root, specFile: out && resolve(out), copiesData: false };
  const { files, diagnostics, steps } = await importSource(source, options, destination);
  const written = files.map(([path, content]) => {
    const file = resolve(root, path);
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, content, { flag: "wx" });
    return relative(process.cwd(), file);
  });
  const next = `Read it, and run: ${generateCommand({ specs: out === undefined ? [] : written })}`;
  return print(format, {
    diagnostics,
    summary: [`Wrote ${written.join()}.`, ...steps, next].join("\n"),
    details: { written, steps },
  });
}
