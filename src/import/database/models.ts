import { looksSecret } from "../../naming/secrets.js";
import { asciiSnakeCase } from "../../naming/words.js";
import type { DraftField } from "../fields.js";

/** What an application's own model of a table knows, and the database does not. */
export interface Model {
  readonly name: string;
  /** The model's fields, by the names of their columns. */
  readonly fields: ReadonlyMap<string, ModelField>;
}

export interface ModelField extends Pick<DraftField, "auto" | "default" | "length" | "timeFormat"> {
  readonly name: string;
  /** For a foreign key: what the other model calls the records that this one leads to. */
  readonly backName?: string | undefined;
}

/** The models, by the names of their tables. */
export type Models = ReadonlyMap<string, Model>;

/** Returns the name that people know a column by. */
export function aliasOf(model: Model | undefined, column: string): string {
  return model?.fields.get(column)?.name ?? column;
}

/** Checks both the column's name and the model's name for it. */
export function isSecretColumn(
  model: Model | undefined,
  column: string,
  shape: { readonly type: string },
): boolean {
  return [column, aliasOf(model, column)].some((it) => looksSecret(asciiSnakeCase(it), shape));
}
