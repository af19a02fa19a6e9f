import { code } from "../diagnostics/diagnostic.js";
import type { Parser } from "../runtime/sql/parser.js";
import { refuse } from "../runtime/sql/query-error.js";
import { crossingFrom } from "../runtime/values/path-parser.js";
import { splitPath } from "../runtime/values/paths.js";
import type { Declared } from "../spec/load.js";
import type { Place } from "../spec/place.js";
import type { Problems } from "../spec/problems.js";
import type { EntitySpec } from "../spec/schema.js";
import { refuseUnknown, resolveComputed } from "./computed.js";
import { computedSpecsOf } from "./entity.js";
import type { Entity, EntityTable, SpecField, SpecRelation } from "./model.js";
import { isValidName } from "./names.js";
import { candidatePaths, lookUp, pathsOf } from "./paths.js";
import { resolveRelation } from "./relations.js";

// Computed fields and relations may use each other, in any order and across entities. So each is
// resolved when it is first needed, which also finds cycles.

export interface MemberContext {
  readonly entities: readonly Entity[];
  readonly timeZone: string;
  readonly parse: Parser | undefined;
  readonly problems: Problems;
}

interface Member {
  /** Such as `order.total`. */
  readonly label: string;
  readonly resolve: () => boolean;
  isValid?: boolean;
}

/** Ends the resolution of a member that needs a broken one, which has been reported. */
class BrokenInput extends Error {}

const maxDepth = 100;

/** Gives each entity's table its computed fields and relations. */
export function resolveMembers(
  declared: readonly Declared<EntitySpec>[],
  context: MemberContext,
): void {
  new Members(declared, context).resolveAll();
}

/** Runs `bind` with a way to find paths, once all members are resolved. Undefined means that one is broken. */
export function withResolvedPaths<T>(
  table: EntityTable,
  context: Omit<MemberContext, "entities">,
  bind: (pathOf: (names: readonly string[]) => string) => T,
): T | undefined {
  const members = new Members([], { ...context, entities: [] });
  try {
    return bind((names) => members.pathOf(table, names));
  } catch (error) {
    if (error instanceof BrokenInput) return undefined;
    throw error;
  }
}

class Members {
  readonly #context: MemberContext;
  readonly #members = new Map<EntityTable, Map<string, Member>>();
  readonly #inProgress: Member[] = [];

  constructor(declared: readonly Declared<EntitySpec>[], context: MemberContext) {
    this.#context = context;
    for (const { name, value } of declared) {
      const entity = context.entities.find((it) => it.name === name);
      if (entity) this.#members.set(entity.table, this.#declare(entity, value));
    }
  }

  resolveAll(): void {
    for (const members of this.#members.values())
      for (const [name, member] of members) this.#resolve(name, member);
    for (const [table, members] of this.#members) {
      for (const kind of ["computed", "relations"] as const) {
        const resolved = [...members.keys()].flatMap((name) =>
          table[kind] && Object.hasOwn(table[kind], name) ? [[name, table[kind][name]]] : [],
        );
        // The order of the spec replaces the order of resolution.
        if (resolved.length > 0) Object.assign(table, { [kind]: Object.fromEntries(resolved) });
      }
    }
  }

  #declare(owner: Entity, spec: EntitySpec): Map<string, Member> {
    const { entities, timeZone, parse, problems } = this.#context;
    const { table, place } = owner;
    const members = new Map<string, Member>();
    const add = (
      kind: "computed" | "relations",
      name: string,
      here: Place,
      resolve: () => SpecField | SpecRelation | undefined,
    ) => {
      const conflicting = Object.entries(table.fields).find(
        ([other, { ref }]) => other === name || ref?.as === name,
      );
      const taken =
        conflicting?.[1].place ?? (members.has(name) ? place.at("fields", name) : undefined);
      if (taken)
        return problems.reportDuplicate(
          here.key,
          taken.key,
          `a path that starts with ${code(name)} could mean two things`,
          "rename one",
        );
      if (!isValidName(kind === "computed" ? "field" : "relation", name, here.key, problems))
        return undefined;
      return members.set(name, {
        label: `${owner.name}.${name}`,
        resolve() {
          const member = resolve();
          if (member) Object.assign(table, { [kind]: { ...table[kind], [name]: member } });
          return member !== undefined;
        },
      });
    };
    for (const [name, field] of Object.entries(computedSpecsOf(spec))) {
      if (!parse) throw new Error("The parser must be loaded before a computed field is resolved");
      const pathOf = (names: readonly string[]) => this.pathOf(table, names);
      const here = place.at("fields", name);
      add("computed", name, here, () =>
        resolveComputed(field, here, { table, timeZone, parse, problems, pathOf }),
      );
    }
    const prepare = (from: EntityTable, path: string, at: Place) => {
      this.#follow(from, splitPath(path), (message, hint) => {
        problems.report("invalid-field", at, message, hint);
        throw new BrokenInput();
      });
    };
    for (const [name, relation] of Object.entries(spec.relations ?? {})) {
      const here = place.at("relations", name);
      add("relations", name, here, () =>
        resolveRelation(relation, here, { owner, entities, problems, prepare }),
      );
    }
    return members;
  }

  #resolve(name: string, member: Member): boolean {
    if (member.isValid !== undefined) return member.isValid;
    this.#inProgress.push(member);
    try {
      member.isValid = member.resolve();
    } catch (error) {
      if (!(error instanceof BrokenInput)) throw error;
      member.isValid = false;
    } finally {
      this.#inProgress.pop();
    }
    if (!member.isValid) this.#context.problems.markBroken(name);
    return member.isValid;
  }

  /** Resolves the members that a path names. Returns its names as they are declared. */
  #follow(
    start: EntityTable,
    names: readonly string[],
    fail: (message: string, hint: string) => never,
  ): string[] {
    let table = start;
    const crossed: string[] = [];
    for (const [at, written] of names.entries()) {
      const members = this.#members.get(table) ?? new Map<string, Member>();
      const references = Object.values(table.fields).flatMap(({ ref }) => ref?.as ?? []);
      const name = declaredAs(written, [
        ...Object.keys({ ...table.fields, ...table.computed, ...table.relations }),
        ...references,
        ...members.keys(),
      ]);
      const member = members.get(name);
      if (member && this.#inProgress.includes(member)) {
        const cycle = [...this.#inProgress.slice(this.#inProgress.indexOf(member)), member];
        const labels = cycle.map(({ label }) => label).join(" → ");
        fail(
          `${code(member.label)} depends on itself: ${labels}`,
          "make one of them read stored fields instead",
        );
      }
      if (member && this.#inProgress.length >= maxDepth)
        fail(
          `more than ${maxDepth} computed fields or relations depend on each other in a row`,
          "store one of them",
        );
      if (member && !this.#resolve(name, member)) throw new BrokenInput();
      const step = at < names.length - 1 ? crossingFrom(table, name) : undefined;
      if (!step) {
        const local = [name, ...names.slice(at + 1)].join(".");
        return [...crossed, declaredAs(local, [...pathsOf(table.fields).keys()])];
      }
      crossed.push(name);
      table = step.target;
    }
    return crossed;
  }

  pathOf(table: EntityTable, names: readonly string[]): string {
    const path = this.#follow(table, names, (message, hint) =>
      refuse(`${message}. ${hint.charAt(0).toUpperCase()}${hint.slice(1)}.`),
    ).join(".");
    const field = lookUp(table, path);
    if (field && !field.isBucket) return path;
    if (names.some((it) => this.#context.problems.isBroken(it))) throw new BrokenInput();
    const unresolved = [...(this.#members.get(table)?.keys() ?? [])];
    return refuseUnknown(path, [...candidatePaths(table, path), ...unresolved]);
  }
}

/** SQL gives a name without quotes in lower case. */
function declaredAs(written: string, known: readonly string[]): string {
  if (known.includes(written)) return written;
  return known.find((it) => it.toLowerCase() === written.toLowerCase()) ?? written;
}
