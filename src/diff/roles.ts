import { authChanges, grantChanges } from "./access.js";
import { type Difference, impactOf } from "./change.js";
import type { SurfaceDocument, Described } from "./document.js";

type Compare = (before: SurfaceDocument, after: SurfaceDocument) => Difference[];

/**
 * Compares authentication and what each role gets. `compare` compares two surfaces without roles.
 */
export function* roleChanges(
  before: SurfaceDocument,
  after: SurfaceDocument,
  compare: Compare,
): Generator<Difference> {
  const at = after.server.name;
  const [had, has] = [before, after].map(({ details }) => details?.auth);
  if (has && !had)
    yield { rule: "access-narrowed", at, message: "callers over HTTP must now authenticate" };
  for (const method of has ? (had ?? []).filter((it) => !has.includes(it)) : [])
    yield { rule: "access-narrowed", at, message: `${method} is no longer accepted` };
  if (after.roles && !before.roles)
    yield { rule: "access-narrowed", at, message: "callers must now have a role" };

  const general = compare(surfaceForRole(undefined, before), surfaceForRole(undefined, after)).map(
    (it) => `${it.rule} ${it.at}`,
  );
  for (const role of after.roles ? Object.keys(before.roles ?? {}) : []) {
    for (const change of compare(surfaceForRole(role, before), surfaceForRole(role, after))) {
      if (general.includes(`${change.rule} ${change.at}`) || impactOf(change) !== "breaking")
        continue;
      yield {
        rule: "access-narrowed",
        at: `${role}.${change.at}`,
        message: `for the role ${role}, ${change.message}`,
      };
    }
  }
  yield* authChanges(before, after);
  yield* grantChanges(before, after);
}

function surfaceForRole(
  role: string | undefined,
  { roles = {}, details: _details, ...whole }: SurfaceDocument,
): SurfaceDocument {
  if (role === undefined) return whole;
  const own = new Map(Object.entries(roles)).get(role);
  const filled = <Item extends Described>(
    all: readonly Item[],
    items: readonly (string | Item)[] = [],
  ) =>
    items.flatMap((item) =>
      typeof item === "string" ? all.filter(({ name }) => name === item) : [item],
    );
  return {
    ...whole,
    tools: filled(whole.tools, own?.tools),
    resources: filled(whole.resources, own?.resources),
    resourceTemplates: filled(whole.resourceTemplates, own?.resourceTemplates),
    prompts: filled(whole.prompts, own?.prompts),
  };
}
