import { bodyKind } from "../../runtime/upstream/body.js";
import type { Operation, Parameter, WireFormat } from "../../runtime/upstream/operation.js";
import { isBinary, mapFields } from "../../runtime/values/field.js";
import type { Place } from "../../spec/place.js";
import type { SpecField, SpecFields } from "../model.js";

interface Declared {
  readonly operation: Operation;
  readonly input: SpecFields;
  /** The names that the result has. */
  readonly shown: readonly string[];
  readonly isPaged: boolean;
  readonly place: Place;
}

/** Returns the property of a result that holds the next value of a cursor argument. */
export function nextPropertyOf({ cursor }: Operation): string | undefined {
  return cursor && `next_${cursor}`;
}

export function clearablePaths(parts: WireFormat["parts"] = {}, prefix = ""): string[] {
  return Object.entries(parts).flatMap(([name, format]) => [
    ...(format.empty === undefined ? [] : [prefix + name]),
    ...clearablePaths(format.parts, `${prefix}${name}.`),
  ]);
}

/** Adds the arguments that a spec does not declare: the names of files, `clear` and `cursor`. */
export function withDerivedArguments({ operation, input, shown, isPaged, place }: Declared): {
  operation: Operation;
  input: SpecFields;
} {
  const added: Record<string, SpecField> = {};
  const files: Record<string, SpecField> = {};
  // The spec's own arguments keep their names.
  const add = (preferred: string, other: string, field: Omit<SpecField, "place">): string => {
    const taken = Object.keys({ ...input, ...added }).map((it) => it.toLowerCase());
    const isFree = (it: string) =>
      !taken.includes(it.toLowerCase()) && !shown.includes(`next_${it}`);
    let name = isFree(preferred) ? preferred : other;
    for (let count = 2; !isFree(name); count++) name = `${other}_${count}`;
    added[name] = { ...field, optional: true, place };
    return name;
  };
  const parameters = mapFields(operation.parameters ?? {}, (parameter, name): Parameter => {
    const field = input[name];
    const isFile = field && isBinary(field) && bodyKind(operation.contentType) === "multipart";
    if (!isFile || parameter.in !== "body") return parameter;
    const stem = name.slice(0, 50);
    const fileName = field.list
      ? add(`${stem}_filenames`, `${stem}_names`, { type: "string", list: true })
      : add(`${stem}_filename`, `${stem}_name`, { type: "string" });
    if (field.optional && field.type === "bytes" && !field.list)
      files[name] = { ...field, meantWith: { name: fileName } };
    return { ...parameter, fileName };
  });
  const values = clearablePaths(parameters);
  const clear =
    values.length > 0 && add("clear", "clear_fields", { type: "enum", values, list: true });
  const cursor = isPaged && add("cursor", "page_cursor", { type: "string" });
  return {
    operation: {
      ...operation,
      ...(operation.parameters && { parameters }),
      ...(clear && { clear }),
      ...(cursor && { cursor }),
    },
    input: { ...input, ...files, ...added },
  };
}
