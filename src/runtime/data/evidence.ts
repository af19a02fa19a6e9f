import type { Scalar } from "../values/data-node.js";
import { type Field, isNumeric, isTemporal } from "../values/field.js";
import { isAmbiguousDate, ordersShownBy } from "./dates.js";
import type { Drafter, UnknownProperty } from "./drafts.js";
import { isAmbiguousNumber, marksShownBy } from "./numbers.js";
import { type ParseResult, parserFor, formattedTexts } from "./value-formats.js";

/** Reads a scalar as a value of its field. */
export type ValueParser = (field: Field, scalar: Scalar) => ParseResult;

/** The values of a field that show one decimal mark, or one order of day and month. */
interface Clue {
  readonly example: Scalar;
  count: number;
}

/**
 * What the records of a file say about how each of them is read: `13/04/2026` settles `03/04/2026`.
 * It keeps only counts, so a record can be taken out again and none has to stay in memory.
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

  /** Counts the records that `drafter` has seen in, or out again. */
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

  /** Whether some value's meaning rests on the others. */
  get hasAmbiguous(): boolean {
    return this.#ambiguous > 0;
  }

  /** One value for each thing that the values show. With the same ones, all are read the same. */
  get examples(): Scalar[] {
    return [...this.#clues.keys()].flatMap((field) => this.#examplesOf(field));
  }

  /** How values are read by the evidence so far. Later counts do not change it. */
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
