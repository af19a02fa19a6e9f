import { isScalar, type Node } from "../data/node.js";
import { isValues, type Json } from "../values/json.js";

/** A value inside a list or an object, with the text that stands before it. */
export interface Member {
  /** Spaces and comments since the comma. */
  gap: string;
  /** The property's name, in an object. */
  readonly name: string | undefined;
  /** The name as it is written, with its colon. */
  readonly label: string;
  /** A scalar is its text. */
  value: Container | string;
}

const commentsAndComma = /\/\/[^\n]*|\/\*[^]*?\*\/|,/g;

function withoutComma(gap: string): string {
  return gap.replace(commentsAndComma, (token) => (token === "," ? "" : token));
}

/** A gap's comment on the line that it starts on, which is about what stands before, and the rest. */
function split(gap: string): [string, string] {
  const length = /^[ \t]*(?:\/\/[^\n]*|\/\*.*?\*\/)/.exec(gap)?.[0].length ?? 0;
  return [gap.slice(0, length), gap.slice(length)];
}

/** A JSON list or object that can be edited. What is not edited prints as it was written. */
export class Container {
  readonly members = new Set<Member>();
  parent: { readonly container: Container; readonly member: Member } | undefined;
  /** What stands before the closing bracket. */
  #tail = "";
  #lastGap: string | undefined;
  readonly #brackets: string;
  readonly #style: Style;

  constructor(brackets: "[]" | "{}", style: Style) {
    this.#brackets = brackets;
    this.#style = style;
  }

  /** Each container is noted in `found` under the offset that it starts at. */
  static from(
    node: Node,
    text: string,
    style: Style,
    found: Map<number, Container>,
  ): Container | string {
    if (isScalar(node)) return text.slice(node.start, node.end);
    const container = new Container(node.kind === "list" ? "[]" : "{}", style);
    const parts =
      node.kind === "list" ? node.items.map((value) => ({ key: undefined, value })) : node.entries;
    let end = node.start + 1;
    for (const { key, value } of parts) {
      const gap = withoutComma(text.slice(end, (key ?? value).start));
      const label = key ? text.slice(key.start, value.start) : "";
      container.#adopt({
        gap,
        name: key?.text,
        label,
        value: Container.from(value, text, style, found),
      });
      end = value.end;
    }
    container.#tail = withoutComma(text.slice(end, node.end - 1));
    found.set(node.start, container);
    return container;
  }

  get isList(): boolean {
    return this.#brackets === "[]";
  }

  add(name: string | undefined, value: Json): Member {
    const { indent, colon } = this.#style;
    if (this.#lastGap === undefined && indent !== "") {
      this.#lastGap = `\n${this.#margin()}${indent}`;
      this.#tail = `${this.#tail.trimEnd()}\n${this.#margin()}`;
    }
    const gap =
      /\n[ \t]*$/.exec(this.#lastGap ?? "")?.[0] ?? (this.members.size > 0 ? colon.slice(1) : "");
    const [remark, tail] = gap.includes("\n") ? split(this.#tail) : ["", this.#tail];
    this.#tail = tail;
    const member = this.#adopt({
      gap: remark + gap,
      name,
      label: name === undefined ? "" : JSON.stringify(name) + colon,
      value: "",
    });
    this.set(member, value);
    return member;
  }

  /** The comments about a member go with it. */
  remove(member: Member): void {
    const all = [...this.members];
    const [next, [remark]] = [all[all.indexOf(member) + 1], split(member.gap)];
    const joined = (gap: string) =>
      remark + (remark.includes("//") && !split(gap)[1].includes("\n") ? "\n" : "") + split(gap)[1];
    if (next) next.gap = joined(next.gap);
    else this.#tail = joined(this.#tail);
    this.members.delete(member);
  }

  set(member: Member, value: Json): void {
    if (typeof value !== "object" || value === null) {
      member.value = JSON.stringify(value);
      return;
    }
    const inner = new Container(
      isValues(value) ? "{}" : "[]",
      member.gap.includes("\n") ? this.#style : { ...this.#style, indent: "" },
    );
    inner.parent = { container: this, member };
    member.value = inner;
    for (const [name, part] of Object.entries(value))
      if (part !== undefined) inner.add(inner.isList ? undefined : name, part);
  }

  toString(): string {
    const body = [...this.members]
      .map(({ gap, label, value }) => gap + label + value.toString())
      .join(",");
    return (
      this.#brackets.charAt(0) +
      body +
      (body === "" && this.#tail.trim() === "" ? "" : this.#tail) +
      this.#brackets.charAt(1)
    );
  }

  #adopt(member: Member): Member {
    if (member.value instanceof Container) member.value.parent = { container: this, member };
    this.members.add(member);
    this.#lastGap = member.gap;
    return member;
  }

  /** The indentation of the line that this starts on. */
  #margin(): string {
    if (!this.parent) return "";
    return /\n([ \t]*)$/.exec(this.parent.member.gap)?.[1] ?? this.parent.container.#margin();
  }
}

export interface Style {
  /** Empty where everything stands on one line. */
  readonly indent: string;
  readonly colon: string;
}
