import type { Declared, Spec } from "../../spec/load.js";
import { type EntityKind, entityKinds, type ToolSpec } from "../../spec/tool-schema.js";
import type { Entity } from "../model.js";
import { kinds } from "./kinds.js";

/** Returns the tools that the entities' `tools` ask for, as if the spec had declared each. */
export function derivedTools(spec: Spec, entities: readonly Entity[]): Declared<ToolSpec>[] {
  const byName = new Map(entities.map((entity) => [entity.name, entity]));
  return spec.entities.flatMap(({ name, value: { tools } }) => {
    const entity = byName.get(name);
    return entity ? derivedKinds(entity, tools).map((kind) => derivedTool(entity, kind)) : [];
  });
}

function derivedKinds(entity: Entity, tools: "crud" | EntityKind[] | undefined): EntityKind[] {
  if (tools === undefined) return entity.table.key.length > 0 ? ["get", "search"] : ["search"];
  const isWanted = (kind: EntityKind) =>
    tools === "crud" ? kinds[kind].isInCrud(entity) : tools.includes(kind);
  return entityKinds.filter(isWanted);
}

function derivedTool({ name, plural, table, place }: Entity, kind: EntityKind): Declared<ToolSpec> {
  // A scalar place has nothing inside it, so all findings about the tool point at this one word.
  return {
    name: `${kind}_${kinds[kind].worksOn === "many" ? plural : table.entity}`,
    value: { [kind]: name },
    place: place.key,
  };
}
