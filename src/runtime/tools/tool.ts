import { claimedInputs } from "../access/claims.js";
import type { Context } from "../access/context.js";
import { hasAnyRole, type Restriction, variantsFor } from "../access/identity.js";
import { type ErrorCode, ToolError } from "../common/errors.js";
import { Checker } from "../values/check.js";
import { type Fields, mapFields } from "../values/field.js";
import type { MatchingFields } from "../values/inferred.js";
import { inputSchema, type ObjectSchema } from "../values/json-schema.js";
import { isValues, type Values } from "../values/json.js";
import { callArguments, type CallShape, requestIdName } from "./call-shape.js";
import type { PagedBy } from "./child-list.js";
import { combinedVariant, type ToolNeeds, widestVariant } from "./combined-variant.js";
import { sentences } from "./sentences.js";

export type Annotations = {
  readOnlyHint?: boolean;
  destructiveHint?: boolean;
  idempotentHint?: boolean;
  openWorldHint?: boolean;
};

/** Converts the return value of a tool's body into the result that the caller sees. */
export interface Output<Result> {
  readonly schema: ObjectSchema;
  /**
   * Returns the schema for a role that never sees `hidden`, and sees `partial` in only some
   * records.
   */
  readonly schemaWithout?: (hidden: readonly string[], partial?: readonly string[]) => ObjectSchema;
  /** `maxChars` limits the length of the result's JSON. */
  readonly present: (result: Result, maxChars: number, pagedBy?: PagedBy) => Values;
}

/** Everything that a client is told about a tool. */
export interface Declaration extends CallShape {
  readonly name: string;
  readonly title?: string;
  readonly description: string;
  readonly annotations: Annotations;
  /** With `many`, these are the arguments of one item. */
  readonly input: Fields;
  readonly output: { readonly schema: ObjectSchema };
  /** The arguments that identify a record. An invalid one gets the help text for `not_found`. */
  readonly key?: readonly string[];
  /** For each field that this tool cannot change, the tools that can. */
  readonly changedBy?: { readonly [field: string]: string };
  /** For each argument that refers to a record, the tool that finds such a record. */
  readonly foundBy?: { readonly [argument: string]: string };
  /** For each relation in the result, the tool that has all of its children. */
  readonly pagedBy?: PagedBy;
  /** Advice on what to try next, appended to errors with this code. */
  readonly help?: { readonly [Code in ErrorCode]?: string };
}

/** How a tool differs for one role. The store enforces the role's rules whatever this says. */
export interface ToolVariant extends Partial<
  Pick<Declaration, "description" | "key" | "changedBy" | "foundBy" | "pagedBy" | "help">
> {
  /** The arguments that are removed, and those that are replaced. */
  readonly without?: readonly string[];
  readonly input?: Fields;
  /** The paths that results never include. */
  readonly hidden?: readonly string[];
  /** The paths that results include for only some records. */
  readonly partial?: readonly string[];
}

/** `Given` is what the body gets. With `many`, that is a list of inputs. */
export interface ToolDefinition<Store, Input, Result, F extends Fields = Fields, Given = Input>
  extends Declaration, Restriction<ToolVariant> {
  readonly input: F & NoInfer<MatchingFields<F, Input, "checked">>;
  readonly output: Output<Result>;
  /** This is set if a caller's roles may together allow more than any of them does alone. */
  readonly needs?: ToolNeeds;
  /** For a tool that reads several entities: how these roles see it, or undefined if they may not. */
  readonly variantFor?: (roles: readonly string[]) => ToolVariant | undefined;
  /** The tool stays in the list under on-demand discovery. */
  readonly isListed?: boolean;
  /** The tool calls an API, so it runs outside a transaction and cannot be rolled back. */
  readonly isUpstream?: boolean;
  /** The tool's body is a handler or SQL from the spec. */
  readonly hasUserCode?: boolean;
  /** Throws if the arguments are valid, and their checked form has lost what the caller meant. */
  readonly checkIntent?: (args: Record<string, unknown>, input: Values) => void;
  /** Returns the question that a person must confirm before the tool runs. */
  readonly confirm?: (input: Given, context: Context<Store>) => string | Promise<string>;
  readonly run: (
    input: Given,
    context: Context<Store>,
  ) => NoInfer<Result> | Promise<NoInfer<Result>>;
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
  readonly isListed: boolean;
  readonly isUpstream: boolean;
  readonly hasUserCode: boolean;
  readonly isIdempotent: boolean;
  /** The arguments that identify a record. */
  readonly key: readonly string[];
  /** Returns the tool as a caller with these roles sees it, or undefined if they have no access. */
  readonly forRoles: (roles: readonly string[]) => Tool<Store> | undefined;
  /** Turns a client's arguments into the tool's input, or throws. */
  readonly check: (args: Record<string, unknown>) => Values;
  /** This is set if a person must confirm the call. */
  readonly question: ((input: Values, context: Context<Store>) => Promise<string>) | undefined;
  readonly run: (input: Values, context: Context<Store>, maxChars: number) => Promise<Values>;
}

/** Returns a tool's entry in `tools/list`. */
export function listingOf(declaration: Declaration): Listing {
  const { name, title, description, input, output, annotations } = declaration;
  return {
    name,
    ...(title !== undefined && { title }),
    description,
    inputSchema: inputSchema(callArguments(input, declaration)),
    outputSchema: output.schema,
    annotations,
  };
}

/** `run` can take an `Input` because every argument is validated against `input` first. */
export function defineTool<Store, Input, Result, const F extends Fields = Fields>(
  definition: ToolDefinition<Store, Input, Result, F>,
): Tool<Store>;
export function defineTool<Store, Result>(
  definition: ToolDefinition<Store, Values, Result>,
): Tool<Store> {
  return createTool(definition, (input) => input);
}

/** Defines a tool with `many`. */
export function defineBulkTool<Store, Input, Result, const F extends Fields = Fields>(
  definition: ToolDefinition<Store, Input, Result, F, Input[]> & { readonly many: number },
): Tool<Store>;
export function defineBulkTool<Store, Result>(
  definition: ToolDefinition<Store, Values, Result, Fields, Values[]>,
): Tool<Store> {
  return createTool(definition, ({ items }) => [items].flat().filter(isValues));
}

function createTool<Store, Result, Given>(
  definition: ToolDefinition<Store, Values, Result, Fields, Given>,
  unwrap: (input: Values) => Given,
): Tool<Store> {
  const {
    input: fields,
    key,
    changedBy = {},
    foundBy = {},
    help,
    output,
    confirm,
    run,
    access,
    needs,
    variantFor,
    isIdempotent = false,
  } = definition;
  const offered = mapFields(fields, (field) => (field.claim === undefined ? field : undefined));
  const hasClaims = Object.keys(offered).length < Object.keys(fields).length;
  const sent = callArguments(offered, definition);
  const bodyInput = (input: Values) => {
    if (!isIdempotent) return unwrap(input);
    const { [requestIdName]: _id, ...own } = input;
    return unwrap(own);
  };
  async function withHelp<T>(work: () => T | Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!(error instanceof ToolError)) throw error;
      const [, finder] =
        Object.entries(foundBy).find(([name]) => name === error.danglingArgument) ?? [];
      throw error.withAdvice(
        finder === undefined ? help?.[error.code] : `Look it up with ${finder}.`,
      );
    }
  }
  const applyVariant = ({
    without = [],
    input = {},
    hidden = [],
    partial,
    ...texts
  }: ToolVariant) =>
    createTool(
      {
        ...definition,
        ...texts,
        input: mapFields(fields, (field, name) =>
          without.includes(name) ? undefined : (input[name] ?? field),
        ),
        output: { ...output, schema: output.schemaWithout?.(hidden, partial) ?? output.schema },
      },
      unwrap,
    );

  const tool: Tool<Store> = {
    listing: listingOf({ ...definition, input: offered }),
    isListed: definition.isListed ?? false,
    isIdempotent,
    key: (definition.many === undefined && key) || [],
    forRoles(roles) {
      if (!hasAnyRole(definition.roles, roles)) return undefined;
      if (variantFor) {
        const own = variantFor(roles);
        return own && applyVariant(own);
      }
      if (!access) return tool;
      const variants = variantsFor(access, roles);
      const variant =
        needs && roles.length > 1
          ? combinedVariant(fields, needs, roles, variants)
          : widestVariant(variants);
      return variant && applyVariant(variant);
    },
    isUpstream: definition.isUpstream ?? false,
    hasUserCode: definition.hasUserCode ?? false,
    check(args) {
      const checker = new Checker("arguments");
      const input = checker.object(sent, args);
      if (checker.problems.length === 0) {
        definition.checkIntent?.(args, input);
        return input;
      }
      const hasInvalidKey = checker.problems.some(({ path }) => key?.includes(path));
      const elsewhere = Object.entries(changedBy).flatMap(([name, tools]) =>
        name in args ? [`To change ${name}, use ${tools}.`] : [],
      );
      throw checker.error(sentences(hasInvalidKey && help?.not_found, ...elsewhere) || undefined);
    },
    question: confirm && ((input, context) => withHelp(() => confirm(bodyInput(input), context))),
    async run(given, context, maxChars) {
      const input = hasClaims ? { ...given, ...claimedInputs(fields, context.caller) } : given;
      return output.present(
        await withHelp(() => run(bodyInput(input), context)),
        maxChars,
        definition.pagedBy,
      );
    },
  };
  return tool;
}
