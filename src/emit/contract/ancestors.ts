import type { Context } from "../context.js";
import { literal } from "../text.js";
import type { Samples } from "./samples.js";

/** The statements that store the records which an entity's samples refer to. */
export function savingAncestors(
  { symbols }: Context,
  samples: Samples,
  store = "server.store",
): string[] {
  return samples.ancestors.flatMap((parents) =>
    parents
      .within([])
      .map(
        ({ values }) =>
          `await ${store}.${symbols.entity(parents.entity).repository}.create(${literal(values)})`,
      ),
  );
}
