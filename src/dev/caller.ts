import { type CostReport, resultCosts } from "../cost/report.js";
import type { Server } from "../model/model.js";
import { hasAnyRole, type Identity } from "../runtime/access/identity.js";
import { readSettings } from "../runtime/node/flags.js";
import type { Surface, ToolSurface } from "../surface/surface.js";
import type { Draft } from "./render.js";

/** The identity that the workbench calls the server with. */
export interface Caller extends Required<Pick<Identity, "roles" | "claims">> {
  /** The flags that give the server this identity. */
  readonly flags: readonly string[];
}

export function callerOf(
  { name, roles: [first] }: Server,
  { role = first, claim }: { role?: string | undefined; claim?: string | undefined },
): Caller {
  const flags = Object.entries({ role, claim }).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}=${value}`],
  );
  // An environment variable can also set claims, so they are read the way the server reads them.
  const { claims = {} } = readSettings(name, flags);
  return { flags, claims, roles: role?.split(",").map((it) => it.trim()) ?? [] };
}

/**
 * Returns the caller's tools. If several roles have a tool, the role that sees the most of its
 * output is used.
 */
export function toolsOf({ roles }: Caller, whole: Surface): ToolSurface[] {
  if (roles.length === 0) return [...whole.tools];
  const size = ({ declaration }: ToolSurface) => JSON.stringify(declaration.output).length;
  const offered = roles
    .flatMap((role) => whole.views.get(role)?.tools ?? [])
    .filter(({ tool }) => hasAnyRole(tool.roles, roles));
  return whole.tools.flatMap(({ tool: { name } }) =>
    offered
      .filter(({ tool }) => tool.name === name)
      .sort((a, b) => size(b) - size(a))
      .slice(0, 1),
  );
}

/** Returns the report with results measured on the records and fields that this caller can see. */
export async function costFor(
  caller: Caller,
  { server, surface }: Draft,
  report: CostReport,
): Promise<CostReport> {
  if (caller.roles.length === 0) return report;
  const tools = toolsOf(caller, surface).map(({ tool }) => tool);
  return { ...report, ...(await resultCosts(server, tools, caller)) };
}
