import { dirname, join } from "node:path";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { reviewDifference } from "../migrate/losses.js";
import { differenceFrom } from "../migrate/pairs.js";
import { snapshotSchema } from "../migrate/snapshot.js";
import { indexedTable } from "../model/indexes.js";
import type { Server } from "../model/model.js";
import { layoutOf } from "../runtime/schema/layout.js";
import { parseExactJson } from "../runtime/values/json.js";
import { Problems } from "../spec/problems.js";
import type { Base } from "./base.js";

/** What a database of the base would lose on its way to the spec, with leave or without. */
export function lossesSince(base: Base, server: Server): Diagnostic[] {
  const { entities, storage, file, name, place } = server;
  const layouts = new Map(entities.map((it) => [it, layoutOf(indexedTable(server, it))]));
  const problems = new Problems();
  for (const type of storage.isManaged ? storage.types : []) {
    const text = base.read(join(dirname(file), "migrations", name, type, "snapshot.json"));
    const { data: snapshot } = snapshotSchema.safeParse(parseExactJson(text ?? ""));
    if (snapshot)
      reviewDifference(differenceFrom(snapshot.tables, layouts), place, { allowed: [], problems });
  }
  const losses = problems.diagnostics.filter(({ code }) => code === "destructive-change");
  // Each dialect has a snapshot of its own, and they lose the same.
  return [...new Map(losses.map((it) => [it.message, it])).values()].map((it) => ({
    ...it,
    code: "data-loss",
    hint: "back the database up before this is deployed",
  }));
}
