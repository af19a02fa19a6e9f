import { snakeCase } from "change-case";
import { type FieldType, fieldTypes } from "../runtime/values/field-types.js";

const secret =
  /(?:^|_)(?:pass(?:word|wd|phrase|code)?|pwd|pw|secret|token|salt|ssn|cvv|cvc|otp|totp|credentials?|(?:api|access|private|secret|signing|encryption|session|license)_?key|(?:credit_)?card_(?:number|no)|credit_card|social_security_(?:number|no)|recovery_codes?)(?:_(?:hash|digest|salt|encrypted|enc|value))?$/;

const harmless =
  /^(?:is|has|needs|requires)_|^(?:page|next|next_page|continuation|boarding|mountain|day)_(?:token|pass)$/;

/**
 * The names that are secret even as numbers. A numeric `salt`, `pass` or `token` is more likely an
 * amount.
 */
const secretNumber = /(?:^|_)(?:password|passcode|ssn|cv[vc]|otp|(?:card|security)_(?:number|no))$/;

/** Which secrets a value of each type could be. */
const canHold: Record<FieldType, "any" | "numbers" | "none"> = {
  string: "any",
  text: "any",
  email: "none",
  url: "none",
  uuid: "any",
  integer: "numbers",
  number: "none",
  boolean: "none",
  bigint: "numbers",
  decimal: "none",
  date: "none",
  datetime: "none",
  json: "any",
  bytes: "any",
  image: "none",
  enum: "none",
  object: "none",
};

/**
 * Judges by name and type alone. Names such as `password_changed_at` and `token_count` only mention
 * a secret.
 */
export function looksSecret(
  name: string,
  { type }: { readonly type?: string | undefined },
): boolean {
  const words = snakeCase(name);
  const known = fieldTypes.find((it) => it === type);
  const held = known ? canHold[known] : "none";
  const canHoldOne = held === "any" || (held === "numbers" && secretNumber.test(words));
  return canHoldOne && secret.test(words) && !harmless.test(words);
}
