import { snakeCase } from "change-case";

const secret =
  /(?:^|_)(?:pass(?:word|wd|phrase|code)?|pwd|pw|secret|token|salt|ssn|cvv|cvc|otp|totp|credentials?|(?:api|access|private|secret|signing|encryption|session|license)_?key|(?:credit_)?card_(?:number|no)|credit_card|social_security_(?:number|no)|recovery_codes?)(?:_(?:hash|digest|salt|encrypted|enc|value))?$/;

const harmless =
  /^(?:is|has|needs|requires)_|^(?:page|next|next_page|continuation|boarding|mountain|day)_(?:token|pass)$/;

/** As a number, `salt`, `pass` or `token` is likelier an amount. */
const secretNumber = /(?:^|_)(?:password|passcode|ssn|cv[vc]|otp|(?:card|security)_(?:number|no))$/;

/** By its name and type alone. `password_changed_at` and `token_count` only speak of one. */
export function looksSecret(
  name: string,
  { type }: { readonly type?: string | undefined },
): boolean {
  const words = snakeCase(name);
  const canHoldOne =
    type === "integer" || type === "bigint"
      ? secretNumber.test(words)
      : ["string", "text", "bytes", "uuid", "json"].includes(type ?? "");
  return canHoldOne && secret.test(words) && !harmless.test(words);
}
