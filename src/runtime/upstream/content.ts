import { isUtf8 } from "node:buffer";
import { decoderFor, encodingNamed } from "../data/decode.js";
import { imageTypeOf } from "../values/image.js";
import { parseJsonKeepingDigits } from "../values/json.js";
import type { Endpoint } from "./api.js";
import type { ExchangeResult } from "./exchange.js";
import { bareType, extensionOf, isJsonType, octetStream } from "./media-types.js";
import type { Reply } from "./operation.js";

/** A small file of these types may happen to be valid UTF-8. */
const binaryType =
  /^(?:image|audio|video|font)\/(?!.*\+xml$)|^application\/(?:pdf|g?zip|wasm|(?:x-)?protobuf|x-tar|vnd\.openxmlformats-.*)$/;

/** Returns undefined if the body is binary. */
export function textOf({ response, bytes }: ExchangeResult): string | undefined {
  const type = response.headers.get("content-type") ?? "";
  if (bytes.length > 0 && binaryType.test(bareType(type))) return undefined;
  const encoding = encodingOf(type);
  return encoding !== undefined || (isUtf8(bytes) && !bytes.includes(0))
    ? decoderFor(bytes, encoding, false).decode(bytes)
    : undefined;
}

/** Returns the encoding that a `Content-Type` states, if it can be decoded and trusted. */
function encodingOf(type: string): string | undefined {
  const [, charset = ""] = /charset="?([^\s";,]+)/i.exec(type) ?? [];
  // Some frameworks add a charset to every reply, and a reply that claims ASCII may be UTF-8.
  const isUnreliable = bareType(type) === octetStream || /ascii/i.test(charset);
  return isUnreliable ? undefined : encodingNamed(charset);
}

/**
 * Returns the body as JSON if it parses. Otherwise returns its text, or
 * its size and the file if it is binary.
 */
export function contentOf(
  result: ExchangeResult,
  { redact }: Endpoint,
): Pick<Reply, "value" | "image" | "file"> {
  const { response, bytes } = result;
  const text = textOf(result);
  if (text !== undefined) {
    const shown = redact(text, "body");
    const parsed = parseJsonKeepingDigits(shown);
    // Many APIs label their JSON as text, but the text 1.10 must not become a number.
    const type = response.headers.get("content-type") ?? "";
    const isText = bareType(type).startsWith("text/") && !isJsonType(type);
    const isStructured = typeof parsed === "object" && parsed !== null;
    if (parsed !== undefined && (isStructured || !isText)) return { value: parsed };
    return shown.trim() === "" ? {} : { value: shown };
  }
  const value = { bytes: bytes.length };
  const raw = bytes.toString("latin1");
  if (redact(raw, "body") !== raw) return { value, file: "withheld" };
  const data = bytes.toString("base64");
  const imageType = imageTypeOf(data);
  const type = imageType ?? (bareType(response.headers.get("content-type") ?? "") || octetStream);
  const name = fileNameOf(redact(response.headers.get("content-disposition") ?? "", "header"));
  return {
    value,
    file: { data, type, name: name ?? `reply.${extensionOf(type) ?? "bin"}` },
    ...(imageType && { image: data }),
  };
}

function fileNameOf(disposition: string): string | undefined {
  const [, encoded] = /filename\*=utf-8'[^']*'([^;\s]+)/i.exec(disposition) ?? [];
  const [, quoted, plain] = /filename=(?:"([^"]*)"|([^;\s]+))/i.exec(disposition) ?? [];
  const decoded =
    encoded &&
    new URLSearchParams(`name=${encoded.replace(/[+&]/g, encodeURIComponent)}`).get("name");
  // A host may save the file under this name, so it must not be a path.
  return (decoded ?? quoted ?? plain)?.replace(/^.*[/\\]/s, "").replace(/^\.+/, "") || undefined;
}

/** Returns the headers by lowercase name, without cookies and credentials. */
export function headersOf({ headers }: Response, { redact }: Endpoint): Record<string, string> {
  return Object.fromEntries(
    [...headers].flatMap(([name, value]) =>
      name === "set-cookie" ? [] : [[name, redact(value, "header")]],
    ),
  );
}
