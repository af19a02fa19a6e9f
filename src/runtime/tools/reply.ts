import { ToolError } from "../common/errors.js";
import { quote } from "../text/wording.js";
import type { Reply } from "../upstream/operation.js";
import { type Fields, mapFields } from "../values/field.js";
import { isValues, type Json, type Values } from "../values/json.js";
import { splitPath } from "../values/paths.js";
import type { Format } from "./child-list.js";
import { attach } from "./images.js";
import { fitList, listSchema } from "./list.js";
import { fitRecord } from "./record.js";
import { fileOf } from "./reply-file.js";
import { alone, ReplyFilter } from "./reply-filter.js";
import { headerValues } from "./reply-headers.js";
import { cursorAfter, mainListOf, roomForCursor, signOfMore, withoutFirst } from "./reply-pages.js";
import { sentences } from "./sentences.js";
import type { Output } from "./tool.js";
import { jsonLength } from "./truncate.js";
import { outputSchema } from "./view.js";

// These are the outputs of HTTP tools. An API may omit anything, so no field is required.

export function allOptional(fields: Fields): Fields {
  return mapFields(fields, (field) => ({
    ...field,
    optional: true,
    ...(field.fields && { fields: allOptional(field.fields) }),
  }));
}

export interface ReplyOptions {
  readonly pick?: string | undefined;
  readonly format?: Format | undefined;
  /** The fields that come from the reply's headers. */
  readonly headers?: Fields | undefined;
  /** The property that holds the cursor of the next page, if the tool takes one. */
  readonly next?: string | undefined;
}

/** Returns the fields that a result has beside the body's. */
export function besideBody({ headers = {}, next }: ReplyOptions): Fields {
  return allOptional({ ...headers, ...(next !== undefined && { [next]: { type: "string" } }) });
}

function pickValue({ value }: Reply, pick: string | undefined): Json | undefined {
  if (pick === undefined) return value;
  return splitPath(pick).reduce<Json | undefined>((outer, name) => {
    if (Array.isArray(outer)) return outer[Number(name)];
    return isValues(outer) && Object.hasOwn(outer, name) ? outer[name] : undefined;
  }, value);
}

/** APIs built on Protocol Buffers omit an empty list, and reply with `{}`. */
function isEmptyReply(value: Json | undefined): boolean {
  return value === undefined || (isValues(value) && Object.values(value).every(isEmptyReply));
}

/**
 * Throws for a read. Returns a hint for a write, because an error would make the caller repeat a
 * write that has taken effect.
 */
function reportMismatch(
  { value, wasWrite }: Reply,
  expected: string,
  pick: string | undefined,
): string {
  const problem = `reply has no ${expected}${pick === undefined ? "" : ` at ${pick}`}: ${quote(value)}`;
  if (wasWrite) return `The call succeeded, but the API's ${problem}.`;
  throw new ToolError("unavailable", `The API's ${problem}. The same call will fail again.`);
}

/** Says what the status and the links of a reply mean for the caller. */
function remarkOn({ status, paging, divertedTo, wasWrite }: Reply): string {
  return sentences(
    status === 304 && "Not modified, so the API sent no content.",
    status === 202 && "The API has accepted the request, but may not have finished it.",
    divertedTo !== undefined &&
      `The API redirected the request, so this is the reply to GET ${quote(divertedTo)}.`,
    divertedTo !== undefined && wasWrite && "Check that the write took effect.",
    paging.hint,
  );
}

/** Fits a record into the limit. If its list is cut, the cursor leads to the rest of that. */
function presentRecord(
  fields: Fields,
  given: Values,
  reply: Reply,
  { headers, next }: ReplyOptions,
  maxChars: number,
  note?: string,
): Values {
  const filter = new ReplyFilter();
  const extra = headerValues(reply, headers, Object.keys(fields), filter);
  const { block, hint } = fileOf(reply);
  const isShown = reply.image !== undefined && Object.values(given).includes(reply.image);
  const remarks = sentences(note, filter.hint, remarkOn(reply), !isShown && hint);
  const list = next === undefined ? undefined : mainListOf(given);
  const record = withoutFirst(given, list, reply.paging.skip);
  const room = maxChars - jsonLength(extra) - roomForCursor(reply, next);
  const fitted = fitRecord(fields, record, room, remarks);
  const cursor = cursorAfter(reply, list?.lengthIn(fitted), list?.lengthIn(record));
  const result = {
    ...fitted,
    ...extra,
    ...(next !== undefined && cursor !== undefined && { [next]: cursor }),
  };
  return block && !isShown ? attach(result, block) : result;
}

export function wholeReply(options: ReplyOptions = {}): Output<Reply> {
  const fields: Fields = { result: { type: "json" } };
  const { pick } = options;
  return {
    schema: outputSchema({ ...fields, ...besideBody(options) }),
    present(reply, maxChars) {
      const value = reply.file ? reply.value : pickValue(reply, pick);
      const absent = () =>
        reply.value === undefined ? "done" : reportMismatch(reply, "value", pick);
      const result = value === undefined ? absent() : value;
      return presentRecord(fields, { result }, reply, options, maxChars);
    },
  };
}

export function replyOf(fields: Fields, options: ReplyOptions = {}): Output<Reply> {
  const { pick } = options;
  const picture = Object.keys(fields).find(
    (it) => fields[it]?.type === "image" && !fields[it].list,
  );
  return {
    schema: outputSchema({ ...allOptional(fields), ...besideBody(options) }),
    present(reply, maxChars) {
      const present = (record: Values, note?: string) =>
        presentRecord(fields, record, reply, options, maxChars, note);
      if (reply.image !== undefined && picture !== undefined)
        return present({ [picture]: reply.image });
      if (reply.file) return present({}, "The reply is a file.");
      const [picked, filter] = [pickValue(reply, pick), new ReplyFilter()];
      const value = picked === undefined ? undefined : alone(picked);
      if (isValues(value)) return present(filter.record(fields, value), filter.hint);
      if (value === null && !reply.wasWrite)
        throw new ToolError("not_found", "The API has nothing for these arguments.");
      if (reply.value !== undefined) return present({}, reportMismatch(reply, "object", pick));
      return present({}, reply.status === 304 ? undefined : "Done; the API's reply is empty.");
    },
  };
}

/** An object with none of the declared properties is more likely an error or a wrapper than an item. */
function isItem(fields: Fields, value: Json | undefined): value is Values {
  const has = ([name, { as }]: [string, Fields[string]]) =>
    isValues(value) && Object.hasOwn(value, as ?? name);
  return Object.entries(fields).some(has);
}

export function listedReply(fields: Fields, options: ReplyOptions = {}): Output<Reply> {
  const { pick, format = "table", headers, next } = options;
  const schema = listSchema(format, outputSchema(allOptional(fields)), false);
  const { properties } = outputSchema(besideBody(options));
  return {
    schema: { ...schema, properties: { ...schema.properties, ...properties } },
    present(reply, maxChars) {
      const [picked, filter] = [pickValue(reply, pick), new ReplyFilter()];
      const value = isItem(fields, picked) && !reply.file ? [picked] : picked;
      const isEmpty = value === null || isEmptyReply(reply.value);
      const isList = Array.isArray(value) && value.every((it) => it === null || isValues(it));
      const problem =
        isList || isEmpty ? undefined : reportMismatch(reply, "list of objects", pick);
      const records = (isList ? value.filter(isValues) : [])
        .slice(reply.paging.skip)
        .map((item) => filter.record(fields, item));
      const extra = headerValues(reply, headers, [], filter);
      const more = pick !== undefined && signOfMore(reply);
      let shown = records.length;
      const trailer = (count: number) => {
        shown = count;
        const cut =
          count < records.length && `These are only the first ${count} of ${records.length}.`;
        return { hint: sentences(problem, filter.hint, cut, remarkOn(reply), more) };
      };
      const room = maxChars - jsonLength(extra) - roomForCursor(reply, next);
      const fitted = fitList({ fields, records, trailer }, format, room);
      const cursor = cursorAfter(reply, shown, records.length);
      return {
        ...fitted,
        ...extra,
        ...(next !== undefined && cursor !== undefined && { [next]: cursor }),
      };
    },
  };
}
