import { z } from "zod";
import { CannotRunError } from "../diagnostics/diagnostic.js";
import { isObject, parseExactJson } from "../runtime/values/json.js";
import { surfaceFormat } from "../surface/document.js";

const text = z.string().optional();
const size = z.number().optional();
const bound = z.union([z.number(), z.string()]).optional();

const scalar = z.object({
  type: text,
  description: text,
  enum: z.array(z.string()).optional(),
  format: text,
  default: z.unknown().optional(),
  minimum: bound,
  maximum: bound,
  scale: size,
  minLength: size,
  maxLength: size,
  pattern: text,
  minItems: size,
  maxItems: size,
  required: z.array(z.string()).optional(),
});

export interface Schema extends z.infer<typeof scalar> {
  items?: Schema | undefined;
  properties?: Record<string, Schema> | undefined;
}

const schema: z.ZodType<Schema> = z.lazy(() =>
  scalar.extend({ items: schema.optional(), properties: z.record(z.string(), schema).optional() }),
);

const described = z.object({ name: z.string(), title: text, description: text });

const tool = described.extend({
  inputSchema: schema,
  outputSchema: schema,
  annotations: z.record(z.string(), z.boolean()),
});

const detail = z.object({
  roles: z.array(z.string()).optional(),
  input: schema.optional(),
  strings: z.record(z.string(), schema).optional(),
  row: schema.optional(),
  tables: z.record(z.string(), schema).optional(),
  behaviour: z.record(z.string(), z.string()).optional(),
});

const details = z.record(z.string(), detail);

const resource = described.extend({ uri: z.string(), mimeType: text });
const template = described.extend({ uriTemplate: z.string(), mimeType: text });
const prompt = described.extend({
  arguments: z.array(described.extend({ required: z.boolean() })),
});

/** A role's list gives only the name of an item that the role gets unchanged. */
const orNames = <Item extends z.ZodType>(item: Item) => z.array(z.union([z.string(), item]));

const documentSchema = z.object({
  format: z.literal([1, surfaceFormat]),
  server: described,
  instructions: z.string(),
  listed: z.array(tool).optional(),
  tools: z.array(tool),
  resources: z.array(resource),
  resourceTemplates: z.array(template),
  prompts: z.array(prompt),
  roles: z
    .record(
      z.string(),
      z.object({
        tools: orNames(tool),
        resources: orNames(resource),
        resourceTemplates: orNames(template),
        prompts: orNames(prompt),
      }),
    )
    .optional(),
  details: z
    .object({
      auth: z.array(z.string()).optional(),
      jwt: text,
      caller: text,
      session: text,
      /** Format 1 lacks this, `jwt` and the `roles` of each detail. */
      fields: z.record(z.string(), z.enum(["hidden", "read-only", "open"])).optional(),
      access: z.record(z.string(), z.string()).optional(),
      units: z.record(z.string(), z.string()).optional(),
      tools: details,
      toolsets: z.record(z.string(), z.array(z.string())),
      resources: details,
      prompts: details,
    })
    .optional(),
});

export type SurfaceDocument = z.infer<typeof documentSchema>;
export type ListedTool = z.infer<typeof tool>;
export type Detail = z.infer<typeof detail>;
export type Described = z.infer<typeof described>;

/** `origin` names the text in an error. */
export function readDocument(json: string, origin: string): SurfaceDocument {
  const value = parseExactJson(json.trim());
  // Zod's output would reorder the keys, which would change the token count.
  if (isDocument(value)) return value;
  throw isObject(value) && Number(value["format"]) > surfaceFormat
    ? new CannotRunError(`a newer mcpgen wrote ${origin}`, "upgrade mcpgen")
    : new CannotRunError(
        `${origin} is not a surface that mcpgen can read`,
        "each server has one, as generated/<name>/surface.json",
      );
}

function isDocument(value: unknown): value is SurfaceDocument {
  return documentSchema.safeParse(value).success;
}
