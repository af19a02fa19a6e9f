import { isDeepStrictEqual } from "node:util";
import type { Server } from "../model/model.js";
import { hasAnyRole } from "../runtime/access/identity.js";
import { resourceListings } from "../runtime/resources/catalog.js";
import { promptListing } from "../runtime/resources/prompt.js";
import { listingOf } from "../runtime/tools/tool.js";
import { mapFields } from "../runtime/values/field.js";
import { detailsOf } from "./details.js";
import type { Surface } from "./surface.js";

/** The version of the layout of `surface.json`. */
export const surfaceFormat = 2;

export function surfaceDocument(server: Server, surface: Surface): object {
  const { info, instructions, views } = surface;
  const whole = listsOf(surface);
  const roles = [...views].map(([role, view]) => {
    const lists = mapFields(listsOf(view, role), (items, key) =>
      // An item that equals the one in the full list is only named, so that a reviewer sees what
      // differs.
      items.map((item) =>
        whole[key]?.some((it) => isDeepStrictEqual(it, item)) ? item.name : item,
      ),
    );
    return [role, lists];
  });
  return {
    format: surfaceFormat,
    server: info,
    instructions,
    ...whole,
    ...(roles.length > 0 && { roles: Object.fromEntries(roles) }),
    details: detailsOf(server, surface),
  };
}

function listsOf(
  { tools, listed, resources, prompts }: Surface,
  role?: string,
): Record<string, { name: string }[]> {
  const isFor = (roles: readonly string[] | undefined) =>
    role === undefined || hasAnyRole(roles, [role]);
  return {
    ...(listed && { listed: listed.map(listingOf) }),
    tools: tools
      .filter(({ tool }) => isFor(tool.roles))
      .map(({ declaration }) => listingOf(declaration)),
    ...resourceListings(
      resources
        .filter(({ resource }) => isFor(resource.roles))
        .map(({ declaration }) => declaration),
    ),
    prompts: prompts
      .filter(({ prompt }) => isFor(prompt.roles))
      .map(({ declaration }) => promptListing(declaration)),
  };
}
