import type { EntityTable } from "../model/model.js";
import { overlapText } from "../runtime/values/table.js";
import { definitionsBehind, whereText } from "./tools/behaviour.js";

/** Returns each of a table's rules in one line, which changes whenever the rule's meaning does. */
export function ruleTexts(table: EntityTable): string[] {
  const { checks = [], noOverlap = [], fields, softDelete } = table;
  const texts = [
    ...checks.map(({ text, reads }) => {
      const definitions = definitionsBehind(table, reads).map(([name, it]) => `${name} is ${it}`);
      return [text, ...definitions].join(", where ");
    }),
    ...noOverlap.map((it) => overlapText(it) + (it.where ? ` where ${whereText(it.where)}` : "")),
    ...Object.entries(fields).flatMap(([name, { transitions }]) =>
      transitions ? [`transitions of ${name} ${JSON.stringify(transitions)}`] : [],
    ),
    ...(softDelete === undefined ? [] : [`soft delete by ${softDelete}`]),
  ];
  return texts.map((it) => it.replace(/[\s\p{Cc}]+/gu, " "));
}
