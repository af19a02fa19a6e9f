import { CannotRunError } from "../../diagnostics/diagnostic.js";
import { positionAt } from "../../runtime/data/decode.js";
import type { Span } from "../../runtime/values/data-node.js";

/** The text that records are read from, with the means to point into it. */
export class DataText {
  readonly name: string;
  readonly text: string;
  /** What a person calls the place that `lineOf` counts. */
  readonly unit: "line" | "row";
  /** Whether the text holds only some of the file's records, so that counting them says nothing. */
  readonly isSample: boolean = false;

  constructor(name: string, text: string, unit: "line" | "row" = "line") {
    this.name = name;
    this.text = text;
    this.unit = unit;
  }

  lineOf({ start }: Pick<Span, "start">): number {
    return positionAt(this.text, start).line;
  }

  refuse(at: Pick<Span, "start">, message: string, hint?: string): never {
    throw new CannotRunError(`${this.name}:${this.lineOf(at)}: ${message}`, hint);
  }

  /** The readers' error callback. The first error ends the import. */
  readonly report = (at: Span, message: string): never => this.refuse(at, message);
}
