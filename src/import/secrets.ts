import { looksSecret } from "../model/secrets.js";
import { scalarTypes } from "../runtime/values/field.js";

/** As a number, `salt`, `pass` or `token` is likelier an amount. */
const secretNumber = /(?:^|_)(?:password|passcode|ssn|cv[vc]|otp|(?:card|security)_(?:number|no))$/;

/** Whether an imported field is hidden. Other people's data has secrets in numbers and JSON too. */
export function holdsSecret(name: string, declared: string | undefined): boolean {
  const type = scalarTypes.find((it) => it === declared);
  const isAsText =
    type === "json" || ((type === "integer" || type === "bigint") && secretNumber.test(name));
  return type !== undefined && looksSecret(name, { type: isAsText ? "string" : type });
}
