import { parseJson } from "../../data/json.js";
import { isScalar, type Node } from "../../values/data-node.js";
import { isValues, type Json } from "../../values/json.js";

/** A value inside a list or an object, with the text that precedes it. */
export interface Member {
  readonly owner: Parent;
  /** The whitespace and comments after the previous value, without the comma. */
  gap: string;
  /** The gap including its comma, if the comma did not come first. */
  written?: string;
  /** The property's name, in an object. */
  readonly name: string | undefined;
  /** The name as it is written, with its colon. */
  readonly label: string;
  /** The source text of a scalar, or of a list or object that has not been opened. */
  value: Container | string;
}

/** The owner of members: a list, an object, or the lines of a file. */
export interface Parent {
  readonly isList: boolean;
  readonly members: Set<Member>;
  /** The member whose value this is. */
  readonly holder: Member | undefined;
  readonly style: Style;
  add(name: string | undefined, value: Json): Member;
  remove(member: Member): void;
  print(write: (text: string) => void): void;
}

export interface Style {
  /** The indentation. Empty if the document is on one line. */
  readonly indent: string;
  readonly colon: string;
}

/** Decides for each parsed member whether to open its own members too. */
export type Opener = (node: Node, member: Member) => boolean;

const commentsAndComma = /\/\/[^\n]*|\/\*[^]*?\*\/|,/g;

function withoutComma(gap: string): string {
  return gap.replace(commentsAndComma, (token) => (token === "," ? "" : token));
}

/**
 * Splits a gap into the comment on its first line, which belongs to the previous value, and the
 * rest.
 */
function splitGap(gap: string): [string, string] {
  const length = /^[ \t]*(?:\/\/[^\n]*|\/\*.*?\*\/)/.exec(gap)?.[0].length ?? 0;
  return [gap.slice(0, length), gap.slice(length)];
}

function joinGap(comment: string, rest: string): string {
  return comment + (comment.includes("//") && !/^[ \t]*\n/.test(rest) ? "\n" : "") + rest;
}

/** Returns the member's value as an editable list or object, or undefined if it is a scalar. */
export function openContainer(member: Member): Container | undefined {
  const { value, owner } = member;
  if (value instanceof Container) return value;
  const node = parseJson(value, 0, () => undefined);
  if (!node || isScalar(node)) return undefined;
  return (member.value = Container.from(node, value, owner.style, member, () => false));
}

export function setValue(member: Member, value: Json): void {
  if (typeof value !== "object" || value === null) {
    member.value = JSON.stringify(value);
    return;
  }
  const { style } = member.owner;
  const inner = new Container(
    isValues(value) ? "{}" : "[]",
    member.gap.includes("\n") ? style : { ...style, indent: "" },
    member,
  );
  member.value = inner;
  for (const [name, part] of Object.entries(value))
    if (part !== undefined) inner.add(inner.isList ? undefined : name, part);
}

/**
 * Appends a scalar to an unopened object as `add` would, but much faster. Returns false if the
 * object is empty, or ends in a comment or a comma.
 */
export function tryAppendScalar(member: Member, name: string, value: Json): boolean {
  const { value: text, owner } = member;
  if (typeof text !== "string") return false;
  const body = text.slice(0, -1).trimEnd();
  const lastLine = body.slice(body.lastIndexOf("\n") + 1);
  const hasComment =
    lastLine.includes("//") && lastLine.replace(/"(?:[^"\\]|\\.)*"/g, "").includes("/");
  if (hasComment || /[{,/]$/.test(lastLine)) return false;
  const { colon } = owner.style;
  const gap = /^\{[ \t]*(\n[ \t]*)"/.exec(text)?.[1] ?? colon.slice(1);
  const added = `,${gap}${JSON.stringify(name)}${colon}${JSON.stringify(value)}`;
  // `join` makes one flat string, whereas `+` would keep each piece in memory.
  member.value = [body, added, text.slice(body.length)].join("");
  return true;
}

/** A JSON list or object that can be edited. What is not edited prints as it was written. */
export class Container implements Parent {
  readonly members = new Set<Member>();
  readonly holder: Member | undefined;
  readonly style: Style;
  /** The text before the closing bracket, without and with a trailing comma. */
  #tail = "";
  #writtenTail = "";
  #lastGap: string | undefined;
  readonly #brackets: string;

  constructor(brackets: "[]" | "{}", style: Style, holder: Member | undefined) {
    this.#brackets = brackets;
    this.style = style;
    this.holder = holder;
  }

  static from(
    node: Extract<Node, { kind: "list" | "mapping" }>,
    text: string,
    style: Style,
    holder: Member | undefined,
    opens: Opener,
  ): Container {
    const owner = new Container(node.kind === "list" ? "[]" : "{}", style, holder);
    let end = node.start + 1;
    for (const part of node.kind === "list" ? node.items : node.entries) {
      const { key, value } = "key" in part ? part : { key: undefined, value: part };
      const written = text.slice(end, (key ?? value).start);
      const gap = written.startsWith(",") ? written.slice(1) : withoutComma(written);
      const member = owner.#adopt({
        owner,
        // Most gaps are the same, and can share one string.
        gap: gap === owner.#lastGap ? owner.#lastGap : gap,
        name: key?.text,
        label: key ? text.slice(key.start, value.start) : "",
        value: text.slice(value.start, value.end),
      });
      if (owner.members.size > 1 && !written.startsWith(",")) member.written = written;
      if (opens(value, member) && !isScalar(value))
        member.value = Container.from(value, text, style, member, opens);
      end = value.end;
    }
    owner.#writtenTail = text.slice(end, node.end - 1);
    owner.#tail = withoutComma(owner.#writtenTail);
    return owner;
  }

  get isList(): boolean {
    return this.#brackets === "[]";
  }

  add(name: string | undefined, value: Json): Member {
    const { indent, colon } = this.style;
    if (this.#lastGap === undefined && indent !== "") {
      this.#lastGap = `\n${this.#margin()}${indent}`;
      this.#tail = `${this.#tail.trimEnd()}\n${this.#margin()}`;
    }
    const gap =
      /\n[ \t]*$/.exec(this.#lastGap ?? "")?.[0] ?? (this.members.size > 0 ? colon.slice(1) : "");
    const [comment, tail] = gap.includes("\n") ? splitGap(this.#tail) : ["", this.#tail];
    this.#tail = tail;
    const member = this.#adopt({
      owner: this,
      gap: comment + gap,
      name,
      label: name === undefined ? "" : JSON.stringify(name) + colon,
      value: "",
    });
    setValue(member, value);
    return member;
  }

  /** Removes a member together with its comments. */
  remove(member: Member): void {
    const [next, [comment]] = [memberAfter(member), splitGap(member.gap)];
    if (next) next.gap = joinGap(comment, splitGap(next.gap)[1]);
    else this.#tail = joinGap(comment, splitGap(this.#tail)[1]);
    this.members.delete(member);
  }

  /** Keeps only these members, in this order, each with its comments. */
  arrange(order: readonly Member[]): void {
    const all = [...this.members];
    if (all.length === order.length && all.every((it, at) => it === order[at])) return;
    const gaps = [...all.map(({ gap }) => splitGap(gap)), splitGap(this.#tail)];
    const places = new Map(all.map((member, at) => [member, at]));
    let comment = gaps[0]?.[0] ?? "";
    this.members.clear();
    for (const [at, member] of order.entries()) {
      const was = places.get(member) ?? 0;
      const [own = "", usual = ""] = [gaps[was]?.[1], gaps[at]?.[1]];
      member.gap = joinGap(comment, own.includes("/") || usual.includes("/") ? own : usual);
      comment = gaps[was + 1]?.[0] ?? "";
      this.#adopt(member);
    }
    this.#tail = joinGap(comment, splitGap(this.#tail)[1]);
  }

  print(write: (text: string) => void): void {
    write(this.#brackets.charAt(0));
    let isFirst = true;
    for (const { gap, written, label, value } of this.members) {
      const isAsWritten = !isFirst && written !== undefined && withoutComma(written) === gap;
      write((isAsWritten ? written : isFirst ? gap : `,${gap}`) + label);
      if (typeof value === "string") write(value);
      else value.print(write);
      isFirst = false;
    }
    if (isFirst) write(this.#tail.trim() === "" ? "" : this.#tail);
    else write(withoutComma(this.#writtenTail) === this.#tail ? this.#writtenTail : this.#tail);
    write(this.#brackets.charAt(1));
  }

  toString(): string {
    const parts: string[] = [];
    this.print((text) => parts.push(text));
    return parts.join("");
  }

  #adopt(member: Member): Member {
    this.members.add(member);
    this.#lastGap = member.gap;
    return member;
  }

  /** Returns the indentation of the line that this starts on. */
  #margin(): string {
    for (let member = this.holder; member; member = member.owner.holder) {
      const margin = /\n([ \t]*)$/.exec(member.gap)?.[1];
      if (margin !== undefined) return margin;
    }
    return "";
  }
}

export function memberAfter(member: Member): Member | undefined {
  let previous: Member | undefined;
  for (const next of member.owner.members) {
    if (previous === member) return next;
    previous = next;
  }
  return undefined;
}
