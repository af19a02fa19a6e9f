import { posix } from "node:path";
import { marker } from "./marker.js";
import { runtimeFolder } from "./source-file.js";
import { packageFile } from "./templates.js";

/** Import and export statements start a line, which no string or comment of a spec's can. */
const specifiers =
  /^(?:(?:import|export) (?:type )?(?:\{[^}]*\}|\w+|\* as \w+) from|import) "([^"]+)";$/gm;

function importsOf(path: string, text: string): string[] {
  return path.endsWith(".ts")
    ? [
        ...text.matchAll(specifiers),
        ...(path.startsWith(runtimeFolder) ? text.matchAll(/await import\("([^"]+)"\)/g) : []),
      ].map(([, specifier = ""]) => specifier)
    : [];
}

/** The files of the runtime that these files reach, and no others. */
export function runtimeFiles(files: ReadonlyMap<string, string>): Map<string, string> {
  const reached = new Map<string, string>();
  const pending = [...files];
  for (const [path, text] of pending) {
    for (const specifier of importsOf(path, text).filter((it) => it.startsWith("."))) {
      const target = posix.join(posix.dirname(path), specifier).replace(/\.js$/, ".ts");
      if (!target.startsWith(`${runtimeFolder}/`) || reached.has(target)) continue;
      const copy = `// ${marker()}\n${packageFile(target.replace(runtimeFolder, "src/runtime"))}`;
      reached.set(target, copy);
      pending.push([target, copy]);
    }
  }
  return reached;
}

/** The npm packages that these files need. */
export function packagesOf(files: ReadonlyMap<string, string>): string[] {
  const imported = [...files].flatMap(([path, text]) => importsOf(path, text));
  const names = imported.flatMap(
    (specifier) => /^(?!\.|node:)(?:@[^/]+\/)?[^/]+/.exec(specifier) ?? [],
  );
  return [...new Set([...names, "tsx"])].sort();
}
