import { explorerOf } from "../../model/tools/explore.js";
import type { DescribeTool, ExploreTool } from "../../model/tools/tool.js";
import { selectedRows, tableLines } from "../../runtime/explore/outputs.js";
import { isUtc } from "../../runtime/sql/values/zone.js";
import { type Behaviour, readOnlyAnnotations, type Wording } from "../wording.js";

export function describeExplore(tool: ExploreTool): Wording {
  const { maxRows, timeZone } = tool;
  return {
    sentences: [
      `Runs one PostgreSQL select, and returns at most ${maxRows} rows.`,
      !isUtc(timeZone) && `The time zone is ${timeZone}.`,
    ],
    notes: new Map([["sql", explorerOf(tool).input().sql.description]]),
    annotations: readOnlyAnnotations,
    output: selectedRows(),
  };
}

export function exploreBehaviour(tool: ExploreTool): Behaviour {
  const { exploresAll, entities, maxRows, timeZone } = tool;
  return [
    [
      "explore",
      exploresAll
        ? "all"
        : entities
            .map(({ name }) => name)
            .sort()
            .join(", "),
    ],
    ["limit", String(maxRows)],
    ["time zone", timeZone],
  ];
}

export function describeDescribe({ explore }: DescribeTool): Wording {
  return {
    sentences: [`Gives the columns of tables, for ${explore.name}.`],
    annotations: readOnlyAnnotations,
    output: tableLines(),
  };
}
