import type { Listing } from "../runtime/tools/tool.js";
import { costliestParts, omit, type Saving, countJsonTokens } from "./tokens.js";

interface ModelVisible {
  readonly name: string;
  readonly description?: string | undefined;
  readonly inputSchema: object;
}

export interface ListCost {
  /** The tokens of the names, descriptions and input schemas, which are what hosts give a model. */
  readonly shown: number;
  /** The tokens of all that the server sends, including output schemas and annotations. */
  readonly whole: number;
}

function modelVisiblePart({ name, description, inputSchema }: ModelVisible): ModelVisible {
  return { name, description, inputSchema };
}

/** Counts the tokens of the result of `tools/list`. */
export function listCost(tools: readonly ModelVisible[]): ListCost {
  return { shown: countJsonTokens(tools.map(modelVisiblePart)), whole: countJsonTokens({ tools }) };
}

export function listingCost(listing: Listing): ListCost & { readonly arguments: Saving[] } {
  const shown = modelVisiblePart(listing);
  const { properties = {}, required } = listing.inputSchema;
  const without = (name: string) => {
    const rest = required?.filter((it) => it !== name);
    const changed = {
      properties: omit(properties, name),
      required: rest?.length ? rest : undefined,
    };
    return { ...shown, inputSchema: { ...listing.inputSchema, ...changed } };
  };
  return {
    shown: countJsonTokens(shown),
    whole: countJsonTokens(listing),
    arguments: costliestParts(shown, Object.entries(properties), without),
  };
}
