import { octetStream } from "../upstream/media-types.js";
import { type Field, type Fields, mapFields } from "../values/field.js";
import { imageTypeOf } from "../values/image.js";
import { isValues, type Json, textOf, type Values } from "../values/json.js";
import { mapScalars } from "../values/walk.js";

// A picture goes to the model as a content block. The result's JSON has only its type and its size.

type ImageBlock = { type: "image"; data: string; mimeType: string };

/** Any other file is an embedded resource. */
export type FileBlock =
  | ImageBlock
  | { type: "resource"; resource: { uri: string; mimeType: string; blob: string } };

export const imageSummary: Field = {
  type: "object",
  fields: { type: { type: "string" }, bytes: { type: "integer" } },
};

/** Hosts refuse a result with many more, or larger, pictures. */
const maxImages = 20;
const maxChars = 10_000_000;

const blocks = new WeakMap<Values, FileBlock>();
/** A server that shows no picture never searches its results for one. */
let isInUse = false;

/** An unmanaged column may hold anything, and that gets no block. */
export function summarizeImage(value: Json, isShown: boolean): Values {
  const data = textOf(value);
  const mimeType = imageTypeOf(data);
  const summary = {
    type: mimeType ?? octetStream,
    bytes: Buffer.byteLength(data, "base64"),
  };
  if (!isShown || mimeType === undefined) return summary;
  return attach(summary, { type: "image", data, mimeType });
}

/** Makes a block follow any result that holds this very object. */
export function attach(holder: Values, block: FileBlock): Values {
  isInUse = true;
  blocks.set(holder, block);
  return holder;
}

function dataOf(block: FileBlock): string {
  return block.type === "image" ? block.data : block.resource.blob;
}

function holdsImage({ type, fields }: Field): boolean {
  return type === "image" || (fields !== undefined && Object.values(fields).some(holdsImage));
}

/** Returns records with a summary in the place of each picture. */
export function withSummaries(fields: Fields, records: readonly Values[]): readonly Values[] {
  if (!Object.values(fields).some(holdsImage)) return records;
  const pictures = mapFields(fields, (field) => (holdsImage(field) ? field : undefined));
  const summarized = (field: Field, value: Json) =>
    field.type === "image" ? summarizeImage(value, true) : value;
  return records.map((record) =>
    mapFields(record, (value, name) => {
      const field = pictures[name];
      return field && value !== undefined ? mapScalars(field, value, summarized) : value;
    }),
  );
}

function blocksIn(value: Json | undefined): FileBlock[] {
  if (Array.isArray(value)) return value.flatMap(blocksIn);
  if (!isValues(value)) return [];
  const block = blocks.get(value);
  return block ? [block] : Object.values(value).flatMap(blocksIn);
}

/** Returns the pictures of a result in their order, and the result with a hint if some are left out. */
export function withImages(result: Values): { result: Values; images: FileBlock[] } {
  const all = isInUse ? blocksIn(result) : [];
  let chars = 0;
  const images = all.filter((it, at) => at < maxImages && (chars += dataOf(it).length) <= maxChars);
  if (images.length === all.length) return { result, images };
  const note = `Only the first ${images.length} of ${all.length} pictures follow, as more would be too large.`;
  return {
    result: { ...result, hint: [result["hint"] ?? [], note].flat().map(textOf).join(" ") },
    images,
  };
}

/** No path or column has this name. Inside a `json` value, it must hold a picture to count. */
const packedName = "\u0001image";

/** Returns a result as plain JSON that still has its pictures, so that it can be stored. */
export function packImages(value: Json): Json {
  if (Array.isArray(value)) return value.map(packImages);
  if (!isValues(value)) return value;
  const block = blocks.get(value);
  return block ? { [packedName]: dataOf(block) } : mapValues(value, packImages);
}

export function unpackImages(value: Json): Json {
  if (Array.isArray(value)) return value.map(unpackImages);
  if (!isValues(value)) return value;
  const data = value[packedName];
  const isPicture = typeof data === "string" && imageTypeOf(data) !== undefined;
  return isPicture ? summarizeImage(data, true) : mapValues(value, unpackImages);
}

function mapValues(record: Values, change: (value: Json) => Json): Values {
  return Object.fromEntries(
    Object.entries(record).flatMap(([name, it]) => (it === undefined ? [] : [[name, change(it)]])),
  );
}
