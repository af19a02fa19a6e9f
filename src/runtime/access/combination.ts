import type { Action, Grant } from "../values/grant.js";
import { parsePath } from "../values/path-parser.js";
import type { Table } from "../values/table.js";
import { allowing, grantsOf, isLinkShown, seesAllRows, showing, shows } from "./grants.js";

/** What a caller must be allowed, for a tool or a resource to be of any use. */
export interface Needs {
  readonly table: Table;
  readonly action: Action;
  /** Its description for roles none of which has it alone. It names no field. */
  readonly summary: string;
  /** The paths that every call reads, and the fields that every call writes. */
  readonly reads?: readonly string[];
  readonly writes?: readonly string[];
  /** One of these paths must be shown. */
  readonly returns?: readonly string[];
}

/**
 * What a set of roles can do with one tool or resource. It is worked out when a caller comes, as
 * there are too many sets to generate a variant for each.
 */
export class Combination {
  readonly #needs: Needs;
  readonly #roles: readonly string[];
  readonly #readers: readonly Grant[];
  /** The grants under which a call can succeed. */
  readonly #actors: readonly Grant[];

  constructor(needs: Needs, roles: readonly string[]) {
    const grants = grantsOf(needs.table, roles);
    this.#needs = needs;
    this.#roles = roles;
    this.#readers = allowing(grants, "read");
    this.#actors = (needs.writes ?? []).reduce(showing, allowing(grants, needs.action));
  }

  get isEnough(): boolean {
    const { reads = [], returns } = this.#needs;
    return (
      this.#actors.length > 0 &&
      reads.every((path) => this.shows(path)) &&
      (returns?.some((path) => this.shows(path)) ?? true)
    );
  }

  /** Whether the path is shown for some records at least. */
  shows(path: string): boolean {
    const { table } = this.#needs;
    return (
      shows([...this.#readers, ...this.#actors], this.#firstStep(path).name) &&
      isLinkShown(table, path, (it) => grantsOf(it, this.#roles))
    );
  }

  /** Whether the path is shown for every record that a call can return. */
  showsAlways(path: string): boolean {
    const { name } = this.#firstStep(path);
    return this.#isShownByAll(name) || seesAllRows(showing(this.#readers, name));
  }

  /** One role must allow the write. Another may show the record that it refers to. */
  mayWrite(path: string): boolean {
    const { name, field } = this.#firstStep(path);
    const target = field.ref?.table();
    return (
      shows(this.#actors, name) &&
      (!target || allowing(grantsOf(target, this.#roles), "read").length > 0)
    );
  }

  /** Whether writing the field would rule out a role that some write may need. */
  narrows(name: string): boolean {
    const whole = this.#actors.filter(({ hide = [] }) => hide.length === 0);
    return !this.#isShownByAll(name) && !seesAllRows(whole);
  }

  #isShownByAll(name: string): boolean {
    return showing(this.#actors, name).length === this.#actors.length;
  }

  #firstStep(path: string) {
    return parsePath(this.#needs.table.fields, path).first;
  }
}
