import { dirname, resolve } from "node:path";
import { isDynamicPattern } from "tinyglobby";
import { code } from "../diagnostics/diagnostic.js";
import { decode, encodingAdvice } from "../runtime/data/decode.js";
import { parseYaml } from "../runtime/data/yaml-tree.js";
import type { Report } from "../runtime/values/data-node.js";
import { Place } from "./place.js";
import type { Problems } from "./problems.js";
import type { PromptSpec, ResourceSpec } from "./resource-schema.js";
import {
  type EntitySpec,
  type Included,
  includedSchema,
  languageVersion,
  specSchema,
  type TopLevel,
} from "./schema.js";
import type { Sources } from "./sources.js";
import type { ToolSpec } from "./tool-schema.js";
import { validate } from "./validate.js";

export interface Declared<T> {
  readonly name: string;
  readonly value: T;
  readonly place: Place;
}

/** A spec with its includes merged in. It follows the schema, but its names are not yet resolved. */
export interface Spec {
  readonly top: TopLevel;
  readonly place: Place;
  readonly entities: readonly Declared<EntitySpec>[];
  readonly tools: readonly Declared<ToolSpec>[];
  readonly resources: readonly Declared<ResourceSpec>[];
  readonly prompts: readonly Declared<PromptSpec>[];
}

const maxSpecBytes = 2 ** 20;

interface Part {
  readonly value: Included;
  readonly place: Place;
}

export function loadSpec(file: string, sources: Sources, problems: Problems): Spec | undefined {
  const place = parseFile(file, sources, problems);
  const top = place && validate(specSchema, place, problems);
  if (!place || !top) return undefined;

  const parts: Part[] = [{ value: top, place }];
  const seen = new Set([file]);
  let isComplete = true;
  for (const part of parts) {
    for (const [path, from] of includesOf(part, sources, problems)) {
      if (seen.has(path)) continue;
      seen.add(path);
      const inner = parseFile(path, sources, problems, from);
      const value = inner && validate(includedSchema, inner, problems);
      if (inner && value) parts.push({ value, place: inner });
      else isComplete = false;
    }
  }
  // The declarations of an unreadable file would be reported as unknown wherever they are used.
  if (!isComplete) return undefined;
  const sections = <Key extends Exclude<keyof Included, "mcpgen" | "include">>(key: Key) =>
    parts.map((part): [Included[Key], Place] => [part.value[key], part.place.at(key)]);
  return {
    top,
    place,
    entities: merge(sections("entities"), "entity", problems),
    tools: merge(sections("tools"), "tool", problems),
    resources: merge(sections("resources"), "resource", problems),
    prompts: merge(sections("prompts"), "prompt", problems),
  };
}

function parseFile(
  file: string,
  sources: Sources,
  problems: Problems,
  from?: Place,
): Place | undefined {
  const bytes = sources.read(file, maxSpecBytes);
  if (!(bytes instanceof Uint8Array)) {
    const message = `${from ? code(from.text) : "the file"} ${bytes.reason}`;
    return problems.add({ code: bytes.code, location: from?.location ?? { file }, message });
  }
  const { text, invalidAt } = decode(bytes);
  const report: Report = ({ start, end }, message) =>
    problems.add({ code: "syntax", location: { file, excerpt: { text, start, end } }, message });
  if (invalidAt !== undefined) report({ start: invalidAt, end: invalidAt + 1 }, encodingAdvice);
  const node = invalidAt === undefined ? parseYaml(text, report) : undefined;
  if (!node) return undefined;

  const place = new Place({ file, text }, node);
  if (node.kind !== "mapping") {
    const example = from ? "`entities:`" : "`mcpgen: 1` and `name:`";
    return problems.report(
      "invalid-value",
      place,
      node.kind === "null" ? "the file is empty" : "the file is not a mapping",
      `start it with ${example}`,
    );
  }
  const version = place.at("mcpgen");
  if (!(Number(version.text) > languageVersion)) return place;
  const message = `the spec is written in version ${version.text} of the language, and this mcpgen reads version ${languageVersion}`;
  return problems.report("newer-language", version, message, "upgrade mcpgen");
}

function includesOf(
  { value, place }: Part,
  sources: Sources,
  problems: Problems,
): [string, Place][] {
  const folder = dirname(place.source.file);
  return [value.include ?? []].flat().flatMap((pattern, index) => {
    const from = place.at("include", index);
    const files = isDynamicPattern(pattern)
      ? sources.glob(pattern, folder)
      : [resolve(folder, pattern)];
    if (files.length === 0)
      problems.report(
        "unreadable-file",
        from,
        `no file matches ${code(pattern)}`,
        "paths start at the file that they are written in",
      );
    return files.map((file): [string, Place] => [file, from]);
  });
}

function merge<T>(
  sections: [Record<string, T> | undefined, Place][],
  noun: string,
  problems: Problems,
): Declared<T>[] {
  const merged = new Map<string, Declared<T>>();
  for (const [section, sectionPlace] of sections) {
    for (const [name, value] of Object.entries(section ?? {})) {
      const [place, first] = [sectionPlace.at(name), merged.get(name)];
      if (first)
        problems.reportDuplicate(
          place.key,
          first.place.key,
          `the ${noun} ${code(name)} is defined twice`,
        );
      else merged.set(name, { name, value, place });
    }
  }
  return [...merged.values()];
}
