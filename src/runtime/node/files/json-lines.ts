import type { Node } from "../../values/data-node.js";
import type { Json } from "../../values/json.js";
import { type Member, memberAfter, type Parent, setValue, type Style } from "./json-tree.js";

/** The records of a JSON Lines file. Blank lines and comments are kept in the gaps between them. */
export class Lines implements Parent {
  readonly isList = true;
  readonly members = new Set<Member>();
  readonly holder = undefined;
  readonly style: Style;
  #tail: string;

  constructor(records: readonly Node[], text: string, style: Style) {
    this.style = style;
    let end = 0;
    for (const record of records) {
      this.#adopt(text.slice(end, record.start), text.slice(record.start, record.end));
      end = record.end;
    }
    this.#tail = text.slice(end);
  }

  add(_name: string | undefined, value: Json): Member {
    const isBlank = this.members.size === 0 && this.#tail.trim() === "";
    const member = this.#adopt(isBlank ? "" : this.#tail.replace(/\n?$/, "\n"), "");
    this.#tail = "\n";
    setValue(member, value);
    return member;
  }

  /** Removes only the record's own line. */
  remove(member: Member): void {
    const next = memberAfter(member);
    const before = member.gap.slice(0, member.gap.lastIndexOf("\n") + 1);
    const gap = before + (next?.gap ?? this.#tail).replace(/^[^\n]*\n?/, "");
    if (next) next.gap = gap;
    else this.#tail = gap;
    this.members.delete(member);
  }

  print(write: (text: string) => void): void {
    for (const { gap, value } of this.members) write(gap + value.toString());
    // A file without records holds one newline, which distinguishes it from an empty file that is
    // being saved.
    write(this.members.size === 0 ? this.#tail || "\n" : this.#tail);
  }

  #adopt(gap: string, value: string): Member {
    const member = { owner: this, gap, name: undefined, label: "", value };
    this.members.add(member);
    return member;
  }
}
