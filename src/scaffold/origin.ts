import { existsSync, mkdirSync, readFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { create } from "tar";
import { z } from "zod";
import { packageFolder } from "../emit/templates.js";
import { parseExactJson } from "../runtime/values/json.js";
import { ownPackage } from "../workspace/package.js";

const lockSchema = z.object({
  packages: z.object({ "node_modules/mcpgen": z.object({ resolved: z.string().optional() }) }),
});

/** How npm got the copy in `folder`, if another machine could get it the same way. */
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
  // A password in the address must not reach a committed file.
  return /^(?:git(?!\+file:)|https?:)/.test(resolved) && !/\/\/[^/]*:[^/]*@/.test(resolved)
    ? resolved
    : undefined;
}

/**
 * What a project's package.json should say for mcpgen. A copy that came from this machine is packed
 * into the project, so that its CI can install it too.
 */
export function dependencyOnMcpgen(project: string): { range: string; vendored?: string } {
  const folder = fileURLToPath(packageFolder);
  const remote = remoteOrigin(folder);
  if (remote !== undefined) return { range: remote };
  const path = `vendor/mcpgen-${ownPackage.version}.tgz`;
  const file = join(project, path);
  if (existsSync(file)) return { range: `file:${path}` };
  mkdirSync(dirname(file), { recursive: true });
  const options = {
    file,
    cwd: folder,
    prefix: "package",
    gzip: true,
    portable: true,
    noMtime: true,
    sync: true,
  } as const;
  create(options, ["package.json", "LICENSE", ...ownPackage.files]);
  return { range: `file:${path}`, vendored: path };
}
