import type { Action, Grant } from "../values/grant.js";
import { parsePath } from "../values/path-parser.js";
import type { Table } from "../values/table.js";
import {
  grantsAllowing,
  grantsOf,
  showsLinkedFields,
  seesAllRows,
  grantsShowing,
  showsField,
} from "./grants.js";

/** What a caller must be allowed, for a tool or a resource to be of any use. */
export interface AccessNeeds {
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
    this.#actionGrants = (needs.writes ?? []).reduce(
      grantsShowing,
      grantsAllowing(grants, needs.action),
    );
  }

  get isUsable(): boolean {
    const { reads = [], returns } = this.#needs;
    return (
      this.#actionGrants.length > 0 &&
      reads.every((path) => this.shows(path)) &&
      (returns?.some((path) => this.shows(path)) ?? true)
    );
  }

  /** Whether the path is shown for some records at least. */
  shows(path: string): boolean {
    const { table } = this.#needs;
    return (
      showsField([...this.#readGrants, ...this.#actionGrants], this.#firstStep(path).name) &&
      showsLinkedFields(table, path, (it) => grantsOf(it, this.#roles))
    );
  }

  /** Whether the path is shown for every record that a call can return. */
  showsAlways(path: string): boolean {
    const { name } = this.#firstStep(path);
    return this.#isShownByAll(name) || seesAllRows(grantsShowing(this.#readGrants, name));
  }

  /** One role must allow the write. Another may show the record that it refers to. */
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
    return parsePath(this.#needs.table.fields, path).first;
  }
}
