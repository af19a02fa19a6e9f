import type { Entity } from "../model/model.js";
import type { Context } from "./context.js";
import { Code, literal, stringLiteral } from "./text.js";

/** A variable or an argument whose values are those of a stored field. */
export interface Completable {
  readonly name: string;
  readonly entity: Entity;
  readonly path: string;
  /** Whether its value has the field's type, and so can filter the completions of the others. */
  readonly narrows: boolean;
}

/** Returns the `complete` property of a resource or a prompt, if it has anything to complete. */
export function completers(context: Context, all: readonly Completable[]): { complete?: Code } {
  const entries = all.map(({ name, entity, path }) => {
    const others = all.filter(
      (it) => it.name !== name && it.entity === entity && it.path !== path && it.narrows,
    );
    const where = others.map((it) => [it.path, "eq", new Code(`given.${it.name}`)]);
    const options = where.length > 0 ? `{ ...typed, where: ${literal(where)} }` : "typed";
    const records = context.repository(entity);
    return [
      name,
      new Code(
        `(typed, ${where.length > 0 ? "given" : "_"}, store) => ${records}.distinct(${stringLiteral(path)}, ${options})`,
      ),
    ];
  });
  return entries.length > 0 ? { complete: new Code(literal(Object.fromEntries(entries), 1)) } : {};
}
