import type { Listing } from "../runtime/tools/tool.js";
import { dearest, omitting, type Saving, tokensOf } from "./tokens.js";

interface Shown {
  readonly name: string;
  readonly description?: string | undefined;
  readonly inputSchema: object;
}

export interface ListCost {
  /** Names, descriptions and input schemas, which is what hosts give a model. */
  readonly shown: number;
  /** With output schemas and annotations, as the server sends it. */
  readonly whole: number;
}

function shownOf({ name, description, inputSchema }: Shown): Shown {
  return { name, description, inputSchema };
}

/** Of the result of `tools/list`. */
export function listCost(tools: readonly Shown[]): ListCost {
  return { shown: tokensOf(tools.map(shownOf)), whole: tokensOf({ tools }) };
}

export function listingCost(listing: Listing): ListCost & { readonly arguments: Saving[] } {
  const shown = shownOf(listing);
  const { properties = {}, required } = listing.inputSchema;
  const without = (name: string) => {
    const rest = required?.filter((it) => it !== name);
    const changed = {
      properties: omitting(properties, name),
      required: rest?.length ? rest : undefined,
    };
    return { ...shown, inputSchema: { ...listing.inputSchema, ...changed } };
  };
  return {
    shown: tokensOf(shown),
    whole: tokensOf(listing),
    arguments: dearest(shown, Object.entries(properties), without),
  };
}
