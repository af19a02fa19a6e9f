import { type ErrorCode, ToolError } from "../errors.js";
import { Checker } from "../values/check.js";
import type { Fields, FieldsOf } from "../values/field.js";
import { inputSchema, type ObjectSchema } from "../values/json-schema.js";
import type { Values } from "../values/json.js";

export type Annotations = {
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
};

/** How what a tool's body returns is shown to the caller. */
export interface Output<Result> {
  readonly schema: ObjectSchema;
  /** `room` is the most characters that the JSON may take. */
  readonly present: (result: Result, room: number) => Values;
}

/** Everything that a client is told about a tool. */
export interface Declaration {
  readonly name: string;
  readonly title?: string;
  readonly description: string;
  readonly annotations: Annotations;
  readonly input: Fields;
  readonly output: { readonly schema: ObjectSchema };
  /** The arguments that name a record. A wrong one gets the help for `not_found`. */
  readonly key?: readonly string[];
  /** What to try next, added to the errors that have this code. */
  readonly help?: { readonly [Code in ErrorCode]?: string };
}

export interface ToolDefinition<Store, Input, Result> extends Declaration {
  readonly input: Fields & FieldsOf<Input>;
  readonly output: Output<Result>;
  readonly run: (input: Input, context: Context<Store>) => Promise<NoInfer<Result>>;
}

export interface Context<Store> {
  readonly store: Store;
}

export type Listing = {
  name: string;
  title?: string;
  description: string;
  inputSchema: ObjectSchema;
  outputSchema: ObjectSchema;
  annotations: Annotations;
};

export interface Tool<Store> {
  readonly listing: Listing;
  readonly call: (
    args: Record<string, unknown>,
    context: Context<Store>,
    room: number,
  ) => Promise<Values>;
}

/** A tool as `tools/list` shows it. */
export function listingOf({
  name,
  title,
  description,
  input,
  output,
  annotations,
}: Declaration): Listing {
  return {
    name,
    ...(title !== undefined && { title }),
    description,
    inputSchema: inputSchema(input),
    outputSchema: output.schema,
    annotations,
  };
}

/** `run` gets an `Input` because every argument has passed through `input` first. */
export function defineTool<Store, Input, Result>(
  definition: ToolDefinition<Store, Input, Result>,
): Tool<Store>;
export function defineTool<Store, Result>(
  definition: ToolDefinition<Store, Values, Result>,
): Tool<Store> {
  return {
    listing: listingOf(definition),
    async call(args, context, room) {
      const checker = new Checker("arguments");
      const input = checker.object(definition.input, args);
      const isLost = checker.problems.some(({ path }) => definition.key?.includes(path));
      checker.settle(isLost ? definition.help?.not_found : undefined);
      try {
        return definition.output.present(await definition.run(input, context), room);
      } catch (error) {
        const help = error instanceof ToolError && definition.help?.[error.code];
        throw help
          ? new ToolError(error.code, `${error.message} ${help}`, { cause: error })
          : error;
      }
    },
  };
}
