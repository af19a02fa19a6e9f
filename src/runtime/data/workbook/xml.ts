// oxlint-disable-next-line typescript/triple-slash-reference -- Each project that compiles this file needs them.
/// <reference path="./saxen.d.ts" />
import { Parser } from "saxen";
import { decode } from "../decode.js";
import type { Archive } from "./archive.js";
import { damaged } from "./error.js";

export type Attributes = Readonly<Record<string, string | undefined>>;

/** Elements are named without their prefix, which differs from program to program. */
export interface Visitor {
  /** An attribute's value is raw: pass it to `unescaped` if it is a person's text. */
  readonly open: (name: string, attributes: () => Attributes) => void;
  /** `text` is what stands between the last opening tag and this closing one. */
  readonly close?: (name: string, text: string) => void;
}

const entities: Attributes = { amp: "&", lt: "<", gt: ">", quot: '"', apos: "'" };

export function visitPart(archive: Archive, part: string, { open, close }: Visitor): void {
  const { text: xml, invalidAt } = decode(archive.read(part));
  if (invalidAt !== undefined) throw damaged(`${part} is not text`);
  const local = (name: string) => name.slice(name.indexOf(":") + 1);
  let text = "";
  new Parser()
    .on("openTag", (name, attributes) => {
      text = "";
      open(local(name), () => attributes() || {});
    })
    .on("text", (raw) => (text += unescaped(raw)))
    .on("cdata", (raw) => (text += raw))
    .on("closeTag", (name) => close?.(local(name), text))
    .on("error", ({ message }) => {
      throw damaged(`${part} is not XML: ${message}`);
    })
    .parse(xml);
}

/** The parser's own decoder cuts a character such as an emoji to 16 bits. */
export function unescaped(raw: string): string {
  if (!raw.includes("&")) return raw;
  return raw.replace(/&(#\d+|#x[\da-fA-F]+|amp|lt|gt|quot|apos);/g, (whole, name: string) => {
    const code = Number(name.replace("#", "0"));
    return entities[name] ?? (code <= 0x10ffff ? String.fromCodePoint(code) : whole);
  });
}

export function isTrue(attribute: string | undefined): boolean {
  return attribute === "1" || attribute === "true";
}

/** Collects a text from its runs of formatting, without the phonetic guides of Japanese. */
export class RichText {
  #text = "";
  #isGuide = false;

  open(name: string): void {
    if (name === "rPh") this.#isGuide = true;
  }

  close(name: string, text: string): void {
    if (name === "rPh") this.#isGuide = false;
    else if (name === "t" && !this.#isGuide) this.#text += text;
  }

  take(): string {
    const text = this.#text;
    this.#text = "";
    return cellText(text);
  }
}

/** A workbook writes a character that XML lacks as `_x000D_`. */
export function cellText(text: string): string {
  return text
    .replace(/_x([\da-fA-F]{4})_/g, (_, code: string) => String.fromCharCode(Number(`0x${code}`)))
    .replace(/\r+\n?/g, "\n")
    .trim();
}
