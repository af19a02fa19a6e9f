import type { Scalar } from "../values/data-node.js";
import { type Field, isNumeric, isTemporal } from "../values/field.js";
import { isAmbiguousDate, ordersShownBy } from "./dates.js";
import type { Drafter, UnknownProperty } from "./drafts.js";
import { isAmbiguousNumber, marksShownBy } from "./numbers.js";
import { type ParseResult, parserFor, formattedTexts } from "./value-formats.js";

/** Parses a scalar as a value of its field. */
export type ValueParser = (field: Field, scalar: Scalar) => ParseResult;

/** The values of a field that imply one decimal mark, or one order of day and month. */
interface Clue {
  readonly example: Scalar;
  count: number;
}

/**
 * Collects what a file's records imply about its formats: `13/04/2026` shows how to read
 * `03/04/2026`. It keeps only counts, so a record can be removed again and none has to stay in
 * memory.
 */
export class FormatEvidence {
  /** The first use of each property that matches no field. */
  readonly unknownProperties = new Map<string, UnknownProperty>();
  readonly #given = new Map<Field, number>();
  readonly #clues = new Map<Field, Map<string, Clue>>();
  readonly #mayUseDecimalCommas: boolean;
  #ambiguous = 0;

  constructor(mayUseDecimalCommas: boolean) {
    this.#mayUseDecimalCommas = mayUseDecimalCommas;
  }

  /**
   * Adds the records that `drafter` has seen to the counts, or subtracts them if `weight` is -1.
   */
  count({ columns, seen, unknownProperties }: Drafter, weight: 1 | -1): void {
    for (const [name, property] of unknownProperties)
      if (!this.unknownProperties.has(name)) this.unknownProperties.set(name, property);
    for (const field of seen)
      if (!field.auto) this.#given.set(field, (this.#given.get(field) ?? 0) + weight);
    for (const [field, slots] of columns)
      if (isNumeric(field) || isTemporal(field))
        for (const { scalar } of slots) this.#countScalar(field, scalar, weight);
  }

  /** The fields that some record has a property for, apart from automatic ones. */
  get givenFields(): Set<Field> {
    return new Set([...this.#given].flatMap(([field, count]) => (count > 0 ? [field] : [])));
  }

  /** Whether the meaning of some value depends on the other values. */
  get hasAmbiguous(): boolean {
    return this.#ambiguous > 0;
  }

  /** One example value per clue. While these stay the same, every value is parsed the same way. */
  get examples(): Scalar[] {
    return [...this.#clues.keys()].flatMap((field) => this.#examplesOf(field));
  }

  /** Returns a parser that uses the evidence so far. Later counts do not affect it. */
  parser(): ValueParser {
    const examples = new Map([...this.#clues.keys()].map((it) => [it, this.#examplesOf(it)]));
    const numbers = [...examples].flatMap(([field, all]) => (isNumeric(field) ? all : []));
    const numberFormat = {
      marks: marksShownBy(formattedTexts(numbers)),
      mayUseDecimalCommas: this.#mayUseDecimalCommas,
    };
    const parsers = new Map<Field, (scalar: Scalar) => ParseResult>();
    return (field, scalar) => {
      const parse = parsers.get(field) ?? parserFor(field, examples.get(field) ?? [], numberFormat);
      parsers.set(field, parse);
      return parse(scalar);
    };
  }

  #examplesOf(field: Field): Scalar[] {
    const clues = [...(this.#clues.get(field)?.values() ?? [])];
    return clues.filter(({ count }) => count > 0).map(({ example }) => example);
  }

  #countScalar(field: Field, scalar: Scalar, weight: number): void {
    const [text] = formattedTexts([scalar]);
    if (text === undefined) return;
    if ((isNumeric(field) ? isAmbiguousNumber : isAmbiguousDate)(text)) this.#ambiguous += weight;
    const [shown] = (isNumeric(field) ? marksShownBy : ordersShownBy)([text]);
    if (shown === undefined) return;
    const clues = this.#clues.get(field) ?? new Map<string, Clue>();
    const clue = clues.get(shown) ?? { example: scalar, count: 0 };
    clue.count += weight;
    this.#clues.set(field, clues.set(shown, clue));
  }
}
