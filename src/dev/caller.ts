import { type CostReport, resultCosts } from "../cost/report.js";
import type { Server } from "../model/model.js";
import { hasAnyRole, type Identity } from "../runtime/access/identity.js";
import { readSettings } from "../runtime/node/flags.js";
import type { Surface, ToolSurface } from "../surface/surface.js";
import type { Draft } from "./render.js";

/** Whom the workbench calls as. */
export interface Caller extends Required<Pick<Identity, "roles" | "claims">> {
  /** Tell the server the same. */
  readonly flags: readonly string[];
}

export function callerOf(
  { name, roles: [first] }: Server,
  { role = first, claim }: { role?: string | undefined; claim?: string | undefined },
): Caller {
  const flags = Object.entries({ role, claim }).flatMap(([flag, value]) =>
    value === undefined ? [] : [`--${flag}=${value}`],
  );
  // A variable of the shell may give claims too, so they are read as the server reads them.
  const { claims = {} } = readSettings(name, flags);
  return { flags, claims, roles: role?.split(",").map((it) => it.trim()) ?? [] };
}

/** The caller's tools. Of several roles that have one, the first that sees the most of it stands for all. */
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

/** The bill, with the results that this caller gets: their records, and the fields that they see. */
export async function costFor(
  caller: Caller,
  { server, surface }: Draft,
  bill: CostReport,
): Promise<CostReport> {
  if (caller.roles.length === 0) return bill;
  const tools = toolsOf(caller, surface).map(({ tool }) => tool);
  return { ...bill, ...(await resultCosts(server, tools, caller)) };
}
