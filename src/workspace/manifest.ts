import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { marker } from "../emit/marker.js";
import { jsonText } from "../emit/text.js";
import { parseExactJson } from "../runtime/values/json.js";
import { ownPackage } from "./package.js";

export const manifestName = "manifest.json";

/** The version of the manifest's own layout. */
const format = 1;

// A listed file may be deleted, so no path may lead out of the folder.
const insideFolder = z.string().regex(/^(?:[\w-][\w.-]*\/)*[\w-][\w.-]*$/);

const manifestSchema = z.object({
  format: z.literal(format),
  /** The version that generated the files. */
  mcpgen: z.string().optional(),
  /** The specs, relative to the project root. */
  specs: z.array(z.string()),
  /** The generated files, relative to the output folder. */
  files: z.array(insideFolder),
});

export type Manifest = Omit<z.infer<typeof manifestSchema>, "format">;

export function readManifest(out: string): Manifest | Diagnostic {
  const file = join(out, manifestName);
  if (!existsSync(file)) return { specs: [], files: [] };
  const value = parseExactJson(readFileSync(file, "utf8").trim());
  const manifest = manifestSchema.safeParse(value);
  if (manifest.success) return manifest.data;
  const isNewer = z.object({ format: z.number().gt(format) }).safeParse(value).success;
  return {
    code: "invalid-manifest",
    location: { file },
    message: isNewer
      ? "a newer mcpgen wrote this manifest"
      : "this is not a manifest that mcpgen can read",
    hint: isNewer
      ? "upgrade mcpgen"
      : "after a merge conflict, take either side's version and generate again; if the file is yours, choose another `--out`",
  };
}

export function manifestText({ specs, files }: Manifest): string {
  return jsonText({ $comment: marker(), format, mcpgen: ownPackage.version, specs, files });
}
