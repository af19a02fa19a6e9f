import { existsSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { z } from "zod";
import { parseExactJson } from "../runtime/values/json.js";
import { ownPackage } from "../workspace/package.js";

const lockSchema = z.object({
  packages: z.object({ "node_modules/mcpgen": z.object({ resolved: z.string().optional() }) }),
});

/**
 * Returns the range or URL that npm installed `folder` from, if another machine could install it
 * the same way.
 */
export function remoteOrigin(folder: string): string | undefined {
  const lock = join(dirname(folder), ".package-lock.json");
  if (basename(dirname(folder)) !== "node_modules" || !existsSync(lock)) return undefined;
  const entry = lockSchema.safeParse(parseExactJson(readFileSync(lock, "utf8"))).data?.packages[
    "node_modules/mcpgen"
  ];
  if (!entry) return undefined;
  const { resolved } = entry;
  if (resolved === undefined || /^https?:.*\/mcpgen\/-\/mcpgen-/.test(resolved))
    return `^${ownPackage.version}`;
  // A credential in the address must not reach a committed file. Over HTTP, a token may be the user
  // or a part of the query.
  const hasCredential = /\/\/[^/]*:[^/]*@|https?:\/\/[^/]*@|\?/.test(resolved);
  return /^(?:git(?!\+file:)|https?:)/.test(resolved) && !hasCredential ? resolved : undefined;
}
