import { defaultLocation } from "../../model/tools/parameters.js";
import {
  argumentOf,
  isBinary,
  narrowType,
  propertiesOf,
  type ArgumentContext,
} from "./arguments.js";
import { type Body, form, isJsonType, json, multipart } from "./content.js";
import {
  deepestWithin,
  type HttpField,
  type HttpFields,
  type Location,
  nameFields,
} from "./fields.js";
import type { Note } from "./omissions.js";
import { withSerialization } from "./parameter-style.js";
import type { Parameter } from "./parameters.js";
import { summarize, joinSentences } from "./prose.js";

const limits = { depth: 4, fields: 60 };

export interface Request {
  readonly method: string;
  readonly parameters: readonly Parameter[];
  readonly body: Body | undefined;
}

type Entry = [name: string, field: HttpField, place: Location];

/** Returns a tool's `input` and `contentType`. */
export function inputOf(
  request: Request,
  maxDescriptionLength: number,
  note: Note,
): { fields: HttpFields; contentType: string | undefined } {
  const { fields, notes, hasBody } = deepestWithin(limits, (depth) => {
    const found: Parameters<Note>[] = [];
    const entries = entriesOf(request, {
      encoding: "text",
      depth,
      path: [],
      ancestors: [],
      maxDescriptionLength,
      note: (...it) => found.push(it),
    });
    const sendsBody = entries.some(([, , place]) => place === "body" || place === "wholeBody");
    return { fields: withLocations(entries, request.method), notes: found, hasBody: sendsBody };
  });
  for (const it of notes) note(...it);
  const type = hasBody ? request.body?.type : undefined;
  const isVague = type !== undefined && !/^[\w.+-]+\/[\w.+-]+$/.test(type);
  return {
    fields,
    contentType: isVague ? "application/octet-stream" : type === json ? undefined : type,
  };
}

function entriesOf({ parameters, body }: Request, context: ArgumentContext): Entry[] {
  const entries = parameters.map(({ name, place, shape, isRequired, serialization }): Entry => {
    const given = place === "path" ? { ...shape, isNullable: false } : shape;
    const field = argumentOf(given, isRequired, { ...context, path: [name] });
    return [name, withSerialization(field, serialization), place];
  });
  return [...entries, ...(body ? bodyEntries(body, context) : [])];
}

/** An object's properties become arguments of their own. Any other body is one argument. */
function bodyEntries(body: Body, outer: ArgumentContext): Entry[] {
  const { type, isRequired } = body;
  const shape = narrowType(body.shape);
  const encoding = isJsonType(type) ? "json" : type === multipart ? "multipart" : "text";
  const context = { ...outer, encoding } as const;
  const whole = (field: HttpField): Entry[] => [["body", field, "wholeBody"]];
  const optional = isRequired === false || undefined;
  const isForm = type === form || type === multipart;
  if (encoding !== "json" && !isForm) {
    const isText =
      /^text\/|xml|yaml|json|graphql|sql|jwt/.test(type) ||
      (shape.kind === "string" && !isBinary(shape));
    const description = joinSentences(
      summarize(body.description, outer.maxDescriptionLength),
      `As ${type}`,
    );
    return whole({ type: isText ? "string" : "bytes", optional, description });
  }
  if (shape.kind === "object" && shape.properties && (isForm || !shape.isBase)) {
    // Many documents forget to mark the body as required, so only an explicit `false` counts.
    const object = isRequired === false ? { ...shape, required: [] } : shape;
    return propertiesOf(object, context).map(([name, field]) => [
      name,
      type === form ? withSerialization(field, body.serializations.get(name) ?? {}) : field,
      "body",
    ]);
  }
  if (isEmpty(body)) return [];
  const keywords = {
    ...shape.keywords,
    description: body.description ?? shape.keywords["description"],
  };
  const value = isForm
    ? { kind: "object" as const, keywords }
    : { ...shape, isNullable: false, keywords };
  const isNeeded = isRequired ?? shape.kind === "array";
  return whole(argumentOf(value, isNeeded, { ...context, path: ["body"] }));
}

/** Whether the body is an object that allows no properties. */
export function isEmpty({ shape }: Body): boolean {
  return !shape.properties && !shape.isOpen && shape.keywords["additionalProperties"] === false;
}

/** Sets `in` only where it differs from the spec's default location. */
function withLocations(entries: readonly Entry[], method: string): HttpFields {
  const usual = defaultLocation(method);
  const variables = entries.filter(([, , place]) => place === "path").map(([name]) => name);
  return nameFields(
    entries.map(([name, field, place]) => {
      const isImplied = place === (variables.includes(name) ? "path" : usual);
      const prefix = place === "wholeBody" ? "request" : place;
      return [name, isImplied ? field : { ...field, in: place }, prefix];
    }),
  );
}
