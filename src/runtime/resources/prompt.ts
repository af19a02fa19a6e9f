import { Checker } from "../values/check.js";
import { type Fields, isRequired } from "../values/field.js";
import type { MatchingFields } from "../values/inferred.js";
import { type Json, textOf, type Values } from "../values/json.js";
import { type Completer, completer, type Completers } from "./resource.js";

/** A resource is given by its URI, and is read when the prompt is requested. */
export type Message = { readonly role: "user" | "assistant" } & (
  | { readonly text: string }
  | { readonly resource: string }
);

/** Everything that a client is told about a prompt. */
export interface PromptDeclaration {
  readonly name: string;
  readonly title?: string;
  readonly description?: string;
  readonly arguments: Fields;
}

export interface PromptDefinition<
  Store,
  Input,
  F extends Fields = Fields,
> extends PromptDeclaration {
  readonly arguments: F & NoInfer<MatchingFields<F, Input, "checked">>;
  readonly roles?: readonly string[];
  readonly messages: (input: Input) => Message[];
  readonly complete?: NoInfer<Completers<Store, Input>>;
}

export type PromptListing = {
  name: string;
  title?: string;
  description?: string;
  arguments: { name: string; description?: string; required: boolean }[];
};

export interface Prompt<Store> {
  readonly listing: PromptListing;
  /** The caller needs one of these roles. */
  readonly roles: readonly string[] | undefined;
  readonly messages: (given: Record<string, string>) => Message[];
  readonly complete: Completer<Store>;
}

export function promptListing({
  name,
  title,
  description,
  arguments: fields,
}: PromptDeclaration): PromptListing {
  return {
    name,
    ...(title !== undefined && { title }),
    ...(description !== undefined && { description }),
    arguments: Object.entries(fields).map(([argument, field]) => ({
      name: argument,
      ...(field.description !== undefined && { description: field.description }),
      required: isRequired(field),
    })),
  };
}

/** `messages` can take an `Input` because every argument is validated against `arguments` first. */
export function definePrompt<Store, Input, const F extends Fields>(
  definition: PromptDefinition<Store, Input, F>,
): Prompt<Store>;
export function definePrompt<Store>(definition: PromptDefinition<Store, Values>): Prompt<Store> {
  return {
    listing: promptListing(definition),
    roles: definition.roles,
    messages(given) {
      const checker = new Checker("arguments");
      // A host sends a form's blank fields as empty strings.
      const input = checker.object(
        definition.arguments,
        Object.fromEntries(Object.entries(given).filter(([, value]) => value !== "")),
      );
      checker.throwIfInvalid();
      return definition.messages(input);
    },
    complete: completer(definition.arguments, definition.complete ?? {}),
  };
}

/** A template tag that renders a missing argument as "" and a list as JSON. */
export function text(literals: TemplateStringsArray, ...values: (Json | undefined)[]): string {
  return String.raw({ raw: literals }, ...values.map((value) => textOf(value ?? "")));
}
