import { usualPlace } from "../../model/tools/parameters.js";
import { argumentOf, isBinary, narrowed, propertiesOf, type Setting } from "./arguments.js";
import { type Body, form, isJsonType, json, multipart } from "./content.js";
import { deepestWithin, type HttpField, type HttpFields, type Location, named } from "./fields.js";
import type { Note } from "./omissions.js";
import { spelled } from "./parameter-style.js";
import type { Parameter } from "./parameters.js";
import { brief, joined } from "./prose.js";

const limits = { depth: 4, fields: 60 };

export interface Request {
  readonly method: string;
  readonly parameters: readonly Parameter[];
  readonly body: Body | undefined;
}

type Entry = [name: string, field: HttpField, place: Location];

/** A tool's `input` and `contentType`. */
export function inputOf(
  request: Request,
  longestDescription: number,
  note: Note,
): { fields: HttpFields; contentType: string | undefined } {
  const { fields, notes, hasBody } = deepestWithin(limits, (depth) => {
    const found: Parameters<Note>[] = [];
    const entries = entriesOf(request, {
      encoding: "text",
      depth,
      path: [],
      ancestors: [],
      longestDescription,
      note: (...it) => found.push(it),
    });
    const sendsBody = entries.some(([, , place]) => place === "body" || place === "wholeBody");
    return { fields: placed(entries, request.method), notes: found, hasBody: sendsBody };
  });
  for (const it of notes) note(...it);
  const type = hasBody ? request.body?.type : undefined;
  const isVague = type !== undefined && !/^[\w.+-]+\/[\w.+-]+$/.test(type);
  return {
    fields,
    contentType: isVague ? "application/octet-stream" : type === json ? undefined : type,
  };
}

function entriesOf({ parameters, body }: Request, setting: Setting): Entry[] {
  const entries = parameters.map(({ name, place, shape, isRequired, spelling }): Entry => {
    const given = place === "path" ? { ...shape, isNullable: false } : shape;
    const field = argumentOf(given, isRequired, { ...setting, path: [name] });
    return [name, spelled(field, spelling), place];
  });
  return [...entries, ...(body ? bodyEntries(body, setting) : [])];
}

/** An object's properties become arguments of their own. Any other body is one argument. */
function bodyEntries(body: Body, outer: Setting): Entry[] {
  const { type, isRequired } = body;
  const shape = narrowed(body.shape);
  const encoding = isJsonType(type) ? "json" : type === multipart ? "multipart" : "text";
  const setting = { ...outer, encoding } as const;
  const whole = (field: HttpField): Entry[] => [["body", field, "wholeBody"]];
  const optional = isRequired === false || undefined;
  const isForm = type === form || type === multipart;
  if (encoding !== "json" && !isForm) {
    const isText =
      /^text\/|xml|yaml|json|graphql|sql|jwt/.test(type) ||
      (shape.kind === "string" && !isBinary(shape));
    const description = joined(brief(body.description, outer.longestDescription), `As ${type}`);
    return whole({ type: isText ? "string" : "bytes", optional, description });
  }
  if (shape.kind === "object" && shape.properties && (isForm || !shape.isBase)) {
    // Many documents forget to call the body required, so only an outright `false` counts.
    const object = isRequired === false ? { ...shape, required: [] } : shape;
    return propertiesOf(object, setting).map(([name, field]) => [
      name,
      type === form ? spelled(field, body.spellings.get(name) ?? {}) : field,
      "body",
    ]);
  }
  if (isEmpty(body)) return [];
  const facts = { ...shape.facts, description: body.description ?? shape.facts["description"] };
  const value = isForm
    ? { kind: "object" as const, facts }
    : { ...shape, isNullable: false, facts };
  const isNeeded = isRequired ?? shape.kind === "array";
  return whole(argumentOf(value, isNeeded, { ...setting, path: ["body"] }));
}

/** Whether it is an object that may have no properties at all. */
export function isEmpty({ shape }: Body): boolean {
  return !shape.properties && !shape.isOpen && shape.facts["additionalProperties"] === false;
}

/** Says `in` only where the language would choose another place. */
function placed(entries: readonly Entry[], method: string): HttpFields {
  const usual = usualPlace(method);
  const variables = entries.filter(([, , place]) => place === "path").map(([name]) => name);
  return named(
    entries.map(([name, field, place]) => {
      const isImplied = place === (variables.includes(name) ? "path" : usual);
      const prefix = place === "wholeBody" ? "request" : place;
      return [name, isImplied ? field : { ...field, in: place }, prefix];
    }),
  );
}
