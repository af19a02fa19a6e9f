import { allEngines } from "../engines/index.js";
import { titlesOf } from "../engines/keys.js";
import { isUtc } from "../runtime/sql/values/zone.js";
import { isSetByLocalClock } from "../runtime/values/field.js";
import type { Problems } from "../spec/problems.js";
import type { Entity, Storage } from "./model.js";

const fieldsOf = (entities: readonly Entity[]) =>
  entities.flatMap(({ table }) => Object.values(table.fields));

/** Makes each automatic day and wall time follow the spec's `timeZone`. */
export function setClocks(entities: readonly Entity[], timeZone: string): void {
  if (isUtc(timeZone)) return;
  for (const field of fieldsOf(entities))
    if (isSetByLocalClock(field)) Object.assign(field, { timeZone });
}

/** A database on a server has types for times, and a managed one has mcpgen's own format. */
export function checkTimeFormats(
  entities: readonly Entity[],
  { isManaged, path }: Storage,
  problems: Problems,
): void {
  if (!isManaged && path !== undefined) return;
  const owners = titlesOf(allEngines.filter(({ location }) => location.key === "path"));
  for (const { timeFormat, place } of fieldsOf(entities))
    if (timeFormat)
      problems.report(
        "invalid-field",
        place.at("timeFormat").key,
        `\`timeFormat\` applies only to a ${owners} database with \`managed: false\``,
      );
}
