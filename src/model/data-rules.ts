import { evaluateLocal, isLocal, readsClock } from "../runtime/query/evaluator.js";
import { DataError } from "../runtime/sql/data-error.js";
import { isDeleted } from "../runtime/values/table.js";
import type { Problems } from "../spec/problems.js";
import { locationIn } from "./data.js";
import type { Entity } from "./model.js";

const maxReported = 5;

/** Reports the records of data files that break a check by themselves. The server's start tests the rest. */
export function checkDataRules(entities: readonly Entity[], timeZone: string, problems: Problems) {
  for (const { table, data } of problems.failed ? [] : entities) {
    for (const check of data ? (table.checks ?? []) : []) {
      if (!data || !isLocal(table, check) || readsClock(table, check)) continue;
      const { records, starts } = data.read;
      const broken = records.flatMap((record, at) => {
        try {
          const isMet = evaluateLocal(table, check, record, { timeZone }) !== false;
          return isMet || isDeleted(table, record) ? [] : [starts[at] ?? 0];
        } catch (error) {
          if (error instanceof DataError) return [starts[at] ?? 0];
          throw error;
        }
      });
      for (const start of broken.slice(0, maxReported))
        problems.add({
          code: "invalid-data",
          location: locationIn(data, start),
          message: `this record breaks the check \`${check.text}\``,
        });
    }
  }
}
