import { hasAnyRole, type Restriction, variantsFor } from "../access/identity.js";
import { RoleCombination, type AccessNeeds } from "../access/role-combination.js";
import { ToolError } from "../common/errors.js";
import type { PagedBy } from "../tools/child-list.js";
import { Checker } from "../values/check.js";
import { type Fields, mapFields } from "../values/field.js";
import type { MatchingFields } from "../values/inferred.js";
import type { Json, Values } from "../values/json.js";
import type { Content } from "./content.js";
import { UriPattern } from "./uri.js";

/** A picture has a media type of its own. */
export type Body =
  | { readonly text: string }
  | { readonly blob: string; readonly mimeType?: string };

/** Everything that a client is told about a resource. */
export interface ResourceDeclaration {
  readonly name: string;
  readonly uri: string;
  readonly title?: string;
  readonly description?: string;
  readonly mimeType: string;
}

/** The prefix to complete, and the number of values to find. */
export interface CompletionQuery {
  readonly prefix: string;
  readonly limit: number;
  /** The maximum number of records to scan. */
  readonly maxRows?: number;
}

/**
 * For each name that can be completed, a function that finds its values, given the other arguments.
 */
export type Completers<Store, Input> = {
  readonly [Name in keyof Input]?: (
    query: CompletionQuery,
    given: Partial<Input>,
    store: Store,
  ) => Promise<Json[]>;
};

type ResourceRestriction = Restriction<{
  readonly description?: string;
  readonly help?: string;
  readonly pagedBy?: PagedBy;
}>;

export interface ResourceDefinition<Store, Variables, Result, F extends Fields = Fields>
  extends ResourceDeclaration, ResourceRestriction {
  readonly variables: F & NoInfer<MatchingFields<F, Variables, "checked">>;
  /** This is set if some roles may be able to read the resource only in combination. */
  readonly needs?: AccessNeeds;
  /** `maxChars` limits the length of the text. */
  readonly content: Content<Result>;
  /** For each relation in the content, the tool that has all of its children. */
  readonly pagedBy?: PagedBy;
  /** Advice that is appended to a `not_found` error. */
  readonly help?: string;
  readonly read: (variables: Variables, store: Store) => Promise<NoInfer<Result>>;
  readonly complete?: NoInfer<Completers<Store, Variables>>;
}

/** Completes one of the variables or arguments, from what a person has typed so far. */
export type Completer<Store> = (
  name: string,
  query: CompletionQuery,
  given: Record<string, string>,
  store: Store,
) => Promise<Json[]>;

export interface Resource<Store> {
  readonly declaration: ResourceDeclaration;
  readonly pattern: UriPattern;
  readonly help?: string | undefined;
  /** Validates the variables, and returns a function that reads the resource. */
  readonly open: (
    variables: Record<string, string>,
  ) => (store: Store, maxChars: number) => Promise<Body>;
  readonly complete: Completer<Store>;
  /**
   * Returns the resource as a caller with these roles sees it, or undefined if they have no access.
   */
  readonly forRoles: (roles: readonly string[]) => Resource<Store> | undefined;
}

/** `read` can take `Variables` because each one is validated against `variables` first. */
export function defineResource<Store, Variables, Result, const F extends Fields = Fields>(
  definition: ResourceDefinition<Store, Variables, Result, F>,
): Resource<Store>;
export function defineResource<Store, Result>(
  definition: ResourceDefinition<Store, Values, Result>,
): Resource<Store> {
  const {
    variables,
    content,
    pagedBy,
    help,
    read,
    complete = {},
    roles: requiredRoles,
    access,
    needs,
    ...declaration
  } = definition;
  const resource: Resource<Store> = {
    declaration,
    forRoles(roles) {
      if (!hasAnyRole(requiredRoles, roles)) return undefined;
      if (!access) return resource;
      const variants = variantsFor(access, roles);
      const variant =
        variants.find((it) => it.description === undefined) ??
        variants[0] ??
        // The full description may name fields that none of the roles can see.
        (needs &&
          new RoleCombination(needs, roles).isUsable && {
            description: needs.summary,
            help: "",
            pagedBy: {},
          });
      return variant
        ? defineResource<Store, Values, Result>({ ...definition, ...variant })
        : undefined;
    },
    pattern: new UriPattern(declaration.uri),
    help,
    open(given) {
      const checker = new Checker("arguments");
      const values = checker.object(variables, given);
      checker.throwIfInvalid();
      return async (store, maxChars) => {
        const body = content(await read(values, store), maxChars, pagedBy);
        return typeof body === "string" ? { text: body } : body;
      };
    },
    complete: completer(variables, complete),
  };
  return resource;
}

/** Defines a resource whose content comes from the spec, or from a file beside it. */
export function fixedResource(
  {
    roles: requiredRoles,
    ...declaration
  }: ResourceDeclaration & Pick<ResourceRestriction, "roles">,
  body: Body,
): Resource<unknown> {
  const resource: Resource<unknown> = {
    declaration,
    forRoles: (roles) => (hasAnyRole(requiredRoles, roles) ? resource : undefined),
    pattern: new UriPattern(declaration.uri),
    open: () => () => Promise.resolve(body),
    complete: () => Promise.resolve([]),
  };
  return resource;
}

export function completer<Store>(
  fields: Fields,
  completers: Completers<Store, Values>,
): Completer<Store> {
  return async (name, query, given, store) => {
    const complete = Object.hasOwn(completers, name) ? completers[name] : undefined;
    // A half-typed, invalid value cannot narrow the choices, so it is ignored.
    const others = mapFields(fields, (field, other) => {
      const checker = new Checker("arguments");
      const value =
        other === name || !given[other] ? undefined : checker.value(field, given[other], other);
      return checker.problems.length === 0 ? value : undefined;
    });
    // A role may have a prompt without being able to read the records that complete it.
    if (complete)
      return complete(query, others, store).catch((error: unknown) =>
        error instanceof ToolError && error.code === "forbidden" ? [] : Promise.reject(error),
      );
    const field = Object.hasOwn(fields, name) ? fields[name] : undefined;
    const choices = field?.type === "boolean" ? ["true", "false"] : (field?.values ?? []);
    return choices.filter((choice) => choice.toLowerCase().startsWith(query.prefix.toLowerCase()));
  };
}
