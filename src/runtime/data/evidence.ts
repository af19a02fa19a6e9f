import type { Scalar } from "../values/data-node.js";
import { type Field, isNumeric, isTemporal } from "../values/field.js";
import { isAmbiguousDate, ordersShownBy } from "./dates.js";
import type { Drafter, Stray } from "./drafts.js";
import { isAmbiguousNumber, marksShownBy } from "./numbers.js";
import { type Reading, spellerFor, writtenByHand } from "./value-formats.js";

/** Reads a scalar as a value of its field. */
export type Spelling = (field: Field, scalar: Scalar) => Reading;

/** The values of a field that show one decimal mark, or one order of day and month. */
interface Sign {
  readonly example: Scalar;
  count: number;
}

/**
 * What the records of a file say about how each of them is read: `13/04/2026` settles `03/04/2026`.
 * It keeps only counts, so a record can be taken out again and none has to stay in memory.
 */
export class Evidence {
  /** The first use of each property that matches no field. */
  readonly strays = new Map<string, Stray>();
  readonly #given = new Map<Field, number>();
  readonly #signs = new Map<Field, Map<string, Sign>>();
  readonly #mayUseDecimalCommas: boolean;
  #ambiguous = 0;

  constructor(mayUseDecimalCommas: boolean) {
    this.#mayUseDecimalCommas = mayUseDecimalCommas;
  }

  /** Counts the records that `drafter` has seen in, or out again. */
  count({ columns, seen, strays }: Drafter, weight: 1 | -1): void {
    for (const [name, stray] of strays) if (!this.strays.has(name)) this.strays.set(name, stray);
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
    return [...this.#signs.keys()].flatMap((field) => this.#examplesOf(field));
  }

  /** How values are read by the evidence so far. Later counts do not change it. */
  spelling(): Spelling {
    const examples = new Map([...this.#signs.keys()].map((it) => [it, this.#examplesOf(it)]));
    const numbers = [...examples].flatMap(([field, all]) => (isNumeric(field) ? all : []));
    const habits = {
      marks: marksShownBy(writtenByHand(numbers)),
      mayUseDecimalCommas: this.#mayUseDecimalCommas,
    };
    const spellers = new Map<Field, (scalar: Scalar) => Reading>();
    return (field, scalar) => {
      const speller = spellers.get(field) ?? spellerFor(field, examples.get(field) ?? [], habits);
      spellers.set(field, speller);
      return speller(scalar);
    };
  }

  #examplesOf(field: Field): Scalar[] {
    const signs = [...(this.#signs.get(field)?.values() ?? [])];
    return signs.filter(({ count }) => count > 0).map(({ example }) => example);
  }

  #countScalar(field: Field, scalar: Scalar, weight: number): void {
    const [text] = writtenByHand([scalar]);
    if (text === undefined) return;
    if ((isNumeric(field) ? isAmbiguousNumber : isAmbiguousDate)(text)) this.#ambiguous += weight;
    const [shown] = (isNumeric(field) ? marksShownBy : ordersShownBy)([text]);
    if (shown === undefined) return;
    const signs = this.#signs.get(field) ?? new Map<string, Sign>();
    const sign = signs.get(shown) ?? { example: scalar, count: 0 };
    sign.count += weight;
    this.#signs.set(field, signs.set(shown, sign));
  }
}
