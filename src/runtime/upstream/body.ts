import { isValues, type Json, textOf, type Values } from "../values/json.js";
import type { Operation, Parameter } from "./operation.js";
import { formPairs, formText, jsonOf, membersOf } from "./serialization.js";

export type Body = string | Buffer<ArrayBuffer> | FormData;

export function bodyKind(contentType = "application/json"): "json" | "form" | "multipart" | "raw" {
  const type = contentType.replace(/;.*/, "").trim().toLowerCase();
  if (/[/+]json$/.test(type)) return "json";
  if (type === "multipart/form-data") return "multipart";
  return type === "application/x-www-form-urlencoded" ? "form" : "raw";
}

/** Returns undefined if the operation has no body. */
export function bodyOf(
  { parameters = {}, contentType }: Operation,
  input: Values,
): Body | undefined {
  const all = Object.entries(parameters);
  const [name, whole] = all.find(([, it]) => it.in === "wholeBody") ?? [];
  const parts = Object.fromEntries(all.filter(([, it]) => it.in === "body"));
  const value =
    name === undefined ? (Object.keys(parts).length > 0 ? input : undefined) : input[name];
  if (value === undefined) return undefined;
  const format: Omit<Parameter, "in"> = whole ?? { parts };
  const kind = bodyKind(contentType);
  if (kind === "json") return jsonOf(value, format);
  if (kind === "raw" || !isValues(value)) return format.isBytes ? bytesOf(value) : textOf(value);
  const members = membersOf(format.parts, value);
  if (kind === "form")
    return formText(
      members.flatMap(([inner, part, partFormat]) => formPairs(inner, part, partFormat)),
    );
  const form = new FormData();
  for (const [inner, part, partFormat] of members) {
    for (const item of Array.isArray(part) ? part : [part]) {
      if (partFormat.isBytes) form.append(inner, new Blob([bytesOf(item)]), inner);
      else form.append(inner, typeof item === "string" ? item : jsonOf(item, partFormat));
    }
  }
  return form;
}

function bytesOf(base64: Json): Buffer<ArrayBuffer> {
  return Buffer.from(textOf(base64), "base64");
}
