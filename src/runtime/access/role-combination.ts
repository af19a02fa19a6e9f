import { dependenciesOf } from "../values/dependencies.js";
import type { Action, Grant } from "../values/grant.js";
import { parsePath } from "../values/path-parser.js";
import type { Table } from "../values/table.js";
import {
  grantsAllowing,
  grantsOf,
  showsPath,
  seesAllRows,
  grantsShowing,
  showsField,
} from "./grants.js";

/** The permissions that a caller needs to use a tool or a resource. */
export interface AccessNeeds {
  readonly table: Table;
  /** With several, any one of them is enough. */
  readonly action: Action | readonly Action[];
  /** The description to use when none of the roles has access alone. It names no field. */
  readonly summary: string;
  /** The paths that every call reads, and the fields that every call writes. */
  readonly reads?: readonly string[];
  readonly writes?: readonly string[];
  /** At least one of these paths must be shown. */
  readonly returns?: readonly string[];
}

/**
 * Works out what a set of roles can do with one tool or resource. This happens at run time, because
 * there are too many sets to generate a variant for each.
 */
export class RoleCombination {
  readonly #needs: AccessNeeds;
  readonly #roles: readonly string[];
  readonly #readGrants: readonly Grant[];
  /** The grants under which a call can succeed. */
  readonly #actionGrants: readonly Grant[];

  constructor(needs: AccessNeeds, roles: readonly string[]) {
    const grants = grantsOf(needs.table, roles);
    this.#needs = needs;
    this.#roles = roles;
    this.#readGrants = grantsAllowing(grants, "read");
    this.#actionGrants = (needs.writes ?? []).reduce(grantsShowing, [
      ...new Set([needs.action].flat().flatMap((it) => grantsAllowing(grants, it))),
    ]);
  }

  get isUsable(): boolean {
    const { reads = [], returns } = this.#needs;
    return (
      this.#actionGrants.length > 0 &&
      reads.every((path) => this.shows(path)) &&
      (returns?.some((path) => this.shows(path)) ?? true)
    );
  }

  /** Whether the path is shown for at least some records. */
  shows(path: string): boolean {
    const own = [...this.#readGrants, ...this.#actionGrants];
    return showsPath(this.#needs.table, path, own, (it) => grantsOf(it, this.#roles));
  }

  /** Whether the path is shown for every record that a call can return. */
  showsAlways(path: string): boolean {
    return dependenciesOf(this.#needs.table, path).every(
      ({ name, isOwn }) =>
        !isOwn || this.#isShownByAll(name) || seesAllRows(grantsShowing(this.#readGrants, name)),
    );
  }

  /** One role must allow the write. A different role may grant reading the referenced record. */
  mayWrite(path: string): boolean {
    const { name, field } = this.#firstStep(path);
    const target = field.ref?.table();
    return (
      showsField(this.#actionGrants, name) &&
      (!target || grantsAllowing(grantsOf(target, this.#roles), "read").length > 0)
    );
  }

  /** Whether writing the field would rule out a role that some write may need. */
  writeExcludesRole(name: string): boolean {
    const hidingNothing = this.#actionGrants.filter(({ hide = [] }) => hide.length === 0);
    return !this.#isShownByAll(name) && !seesAllRows(hidingNothing);
  }

  #isShownByAll(name: string): boolean {
    return grantsShowing(this.#actionGrants, name).length === this.#actionGrants.length;
  }

  #firstStep(path: string) {
    return parsePath(this.#needs.table, path).first;
  }
}
