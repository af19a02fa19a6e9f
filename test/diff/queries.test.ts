import { expect, test } from "vitest";
import { loadParser } from "../../src/runtime/sql/parser.js";
import { diff, documentOf } from "../../src/workspace/diff.js";
import { designed, head } from "../support/compile.js";

const parse = await loadParser();

const base = `${head}storage: memory
entities:
  item: { tools: [], fields: { name: string, size: integer, pin: { type: string?, hidden: true } } }
  shelf: { tools: [], fields: { name: string } }
  bin: { tools: [], fields: { name: string } }
tools:
  query: { explore: [item, shelf] }
  sizes:
    description: Sizes.
    report: select name, size as amount from items where size > :least
    input: { least: { type: integer, claim: least } }
`;

test.for([
  ["[item, shelf]", "[item]", "output-removed query.shelves"],
  ["[item, shelf]", "all", "access-changed query"],
  ["{ name: string } }\n  bin", "{ title: string } }\n  bin", "output-removed query.shelves.name"],
  ["{ name: string } }\n  bin", "{ name: integer } }\n  bin", "output-widened query.shelves.name"],
  ["type: string?, hidden: true", "type: string?", "access-changed item.pin"],
  ["name, size as", "size as", "output-removed sizes.name"],
  [", claim: least", "", "access-changed sizes"],
  ["size > :least", "size >= :least", "behaviour-changed sizes"],
  ["storage: memory", "storage: memory\ntimeZone: Asia/Tokyo", "behaviour-changed query"],
])("%j to %j is %s", ([old, replacement, change]) => {
  const [before, after] = [base, base.replace(old, replacement)].map((it) =>
    designed(it, {}, parse),
  );
  expect(after.diagnostics).toEqual([]);
  const surfaces = new Map([["s", documentOf(before.server, before.surface)]]);
  const lone = { surfaces, read: () => undefined };
  const [{ changes }] = diff(new Map([[after.server, after.surface]]), lone, false).servers;
  expect(changes.map(({ rule, at }) => `${rule} ${at}`)).toContain(change);
});
