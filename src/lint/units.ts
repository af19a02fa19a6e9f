import { snakeCase } from "change-case";
import { code } from "../diagnostics/diagnostic.js";
import { fieldsOf } from "../model/tools/tool.js";
import { isNumeric } from "../runtime/values/field.js";
import { declaredOutput, type LocatedField, revealedFields, visibleFields } from "./fields.js";
import type { Finding, LintContext } from "./rule.js";

/** Words that are ambiguous without a unit, grouped by the unit to suggest. */
const measures = Object.entries({
  USD: "price cost fee salary wage revenue balance amount budget fare rent",
  seconds: "duration timeout delay latency interval ttl elapsed time",
  kg: "weight mass",
  m: "distance height width altitude elevation radius",
  "°C": "temperature temp",
  "km/h": "speed velocity",
  hPa: "pressure",
}).map(([unit, words]) => ({ unit, words: words.split(" ") }));

const qualifier = /^(?:min|max|minimum|maximum|avg|average|mean|total|low|high|value|from|to)$/;

const unitWord =
  /(?:^|_)(?:usd|eur|gbp|rub|jpy|cents?|ms|millis|secs?|seconds|minutes|hours|days|kg|lbs?|km|cm|mm|px|celsius|percent|pct)(?:_|$)/;

/**
 * Returns a name's head noun: `price` for `max_price`, `price_per_night` and `price.low`, but
 * `rank` for `price_rank`.
 */
function headOf({ name, ancestors }: LocatedField): string | undefined {
  return [name, ...ancestors.map((it) => it.name)]
    .flatMap((it) =>
      snakeCase(it)
        .replace(/_per_.*/, "")
        .split("_")
        .reverse(),
    )
    .find((word) => !qualifier.test(word));
}

/** A description may state the unit in any words, so any description counts. */
function isExplained(located: LocatedField): boolean {
  return [located, ...located.ancestors].some(
    ({ name, field, siblings }) =>
      (field.unit ?? field.description) !== undefined ||
      unitWord.test(snakeCase(name)) ||
      Object.keys(siblings).some((it) =>
        /(?:^|_)(?:currency(?:_code|_id)?|units?)$/.test(snakeCase(it)),
      ),
  );
}

export function* needsUnit({ server }: LintContext): Generator<Finding> {
  const revealed = revealedFields(server);
  const all = [
    ...server.entities
      .flatMap(({ name, table }) => visibleFields(name, table.fields))
      .filter(({ field }) => revealed.has(field)),
    ...server.tools.flatMap((tool) =>
      tool.entity
        ? []
        : [fieldsOf(tool.arguments), declaredOutput(tool)].flatMap((it) =>
            visibleFields(tool.name, it),
          ),
    ),
    ...server.prompts.flatMap((it) => visibleFields(it.name, fieldsOf(it.arguments))),
  ];
  for (const located of all.filter(({ field }) => isNumeric(field) && !field.ref)) {
    const head = headOf(located) ?? "";
    const measure = measures.find(({ words }) => words.includes(head));
    if (!measure || isExplained(located)) continue;
    yield {
      at: located.at,
      place: located.field.place.key,
      message: `${code(located.at)} has no unit, so a model has to guess one`,
      fix: `give it one, as in ${code(`unit: ${measure.unit}`)}`,
    };
  }
}
