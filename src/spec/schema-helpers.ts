import { z } from "zod";

/**
 * Builds an object schema that rejects unknown keys. Its issue's message lists the known keys, for
 * the hint.
 */
export function strictObject<Shape extends z.ZodRawShape>(shape: Shape) {
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? Object.keys(shape).join(" ") : undefined,
  });
}

/** Makes a key optional, and sets the description that editors show for it. */
export function option<Schema extends z.ZodType>(schema: Schema, description: string) {
  return schema.optional().describe(description);
}

export function byName<Schema extends z.ZodType>(schema: Schema) {
  return z.record(z.string(), schema);
}

export const text = z.string().min(1);
export const names = z.array(z.string());
export const count = z.int().min(0);

export const setting = z.union(
  [
    text,
    strictObject({
      env: text.describe("The environment variable, read when the server starts."),
      default: option(text, "Used when the variable is not set."),
    }),
  ],
  "a string, or { env: NAME }",
);
