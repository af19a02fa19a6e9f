import { snakeCase } from "change-case";
import type { Field } from "../runtime/values/field.js";

const secret =
  /(?:^|_)(?:pass(?:word|wd|phrase|code)?|pwd|pw|secret|token|salt|ssn|cvv|cvc|otp|totp|credentials?|(?:api|access|private|secret|signing|encryption|session|license)_?key|(?:credit_)?card_(?:number|no)|credit_card|social_security_(?:number|no)|recovery_codes?)(?:_(?:hash|digest|salt|encrypted|enc|value))?$/;

const harmless =
  /^(?:is|has|needs|requires)_|^(?:page|next|next_page|continuation|boarding|mountain|day)_(?:token|pass)$/;

/** By its name and type alone. `password_changed_at` and `token_count` only speak of one. */
export function looksSecret(name: string, { type }: Pick<Field, "type">): boolean {
  const words = snakeCase(name);
  return (
    ["string", "text", "bytes", "uuid"].includes(type) &&
    secret.test(words) &&
    !harmless.test(words)
  );
}
