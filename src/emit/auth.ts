import type { CallerLookup } from "../model/model.js";
import type { Context } from "./context.js";
import type { SourceFile } from "./source-file.js";
import { callWith, Code, literal } from "./text.js";

/** Returns the `auth` of a server's definition. */
export function authOption(context: Context, file: SourceFile): Code | undefined {
  const { auth } = context.server;
  if (!auth) return undefined;
  const { keys, jwt, caller } = auth;
  const parts = {
    ...(keys && { keys }),
    ...(jwt && { jwt: new Code(`${file.runtime("jwtTokens", "jwt")}(${literal(jwt, 1)})`) }),
    ...(caller && { caller: lookupOf(context, file, caller) }),
  };
  return new Code(literal(parts, 1));
}

function lookupOf(context: Context, file: SourceFile, caller: CallerLookup): object {
  const { entity, by, role, claims } = caller;
  const table = new Code(context.table(file, entity));
  const where = Object.entries(by).map(([name, claim]) => [
    name,
    "eq",
    new Code(callWith(file.runtime("claimFor"), [table, name, claim, new Code("caller")])),
  ]);
  const paths = [...(role === undefined ? [] : [role]), ...Object.values(claims)];
  // A second record shows that the caller is ambiguous.
  const query = { where, select: [...new Set([...Object.keys(by), ...paths])], limit: 2 };
  const { repository } = context.symbols.entity(entity);
  return {
    entity: entity.name,
    by: Object.values(by),
    ...(role !== undefined && { role }),
    ...(Object.keys(claims).length > 0 && { claims }),
    find: new Code(`(store, caller) => store.${repository}.search(${literal(query, 1)})`),
  };
}
