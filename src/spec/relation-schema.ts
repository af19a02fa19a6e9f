import { z } from "zod";
import { byName, strictObject, option, text } from "./schema-helpers.js";

export const relationSchema = z.union(
  [
    text,
    strictObject({
      from: text.describe("The entity and its field that refers to this one: order_line.order_id."),
      through: option(
        text,
        "For many-to-many: the other reference of the entity in `from`, which leads to the children.",
      ),
      where: option(
        byName(z.unknown()),
        "Only the records that meet these conditions are children.",
      ),
      sort: option(
        text,
        "The path that orders the children; -placed_on descends. Default: the key.",
      ),
      limit: option(
        z.int().min(1).max(1000),
        "The most children that a result shows. Default: 20.",
      ),
      description: option(text, "What the children are, for the model."),
    }),
  ],
  "an entity and its reference, like `order_line.order_id`, or a mapping with `from`",
);

export type RelationSpec = z.infer<typeof relationSchema>;

export type Selection = (string | { [relation: string]: Selection })[];

/** The paths of a result. A mapping lists the paths inside a relation. */
export const selectionSchema: z.ZodType<Selection> = z
  .array(
    z.union(
      [z.string(), byName(z.lazy(() => selectionSchema))],
      "a path, or a relation with its paths, like { lines: [quantity] }",
    ),
  )
  .min(1)
  .meta({ id: "selection" });
