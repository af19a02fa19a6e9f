import { expect, test } from "vitest";
import { diff, documentOf } from "../../src/workspace/diff.js";
import { designed, head } from "../support/compile.js";

const base = `mcpgen: 1
name: s
storage: memory
auth:
  keys: { admin: { env: A } }
  jwt: { issuer: "https://id.example.com", audience: a, jwks: { env: J } }
entities:
  item:
    tools: [get, update]
    fields:
      name: string
      team: integer
      state: { enum: [open, shut, lost] }
      size: { type: integer, unit: cm }
      cost: integer?
      pin: { type: string?, hidden: true }
      owner: { type: string?, readOnly: true }
      box: { optional: true, fields: { side: integer?, code: { type: string?, hidden: true } } }
    access:
      admin: all
      clerk:
        can: [read, create]
        where: { team: { claim: team }, state: [open, shut], size: { gte: 5 }, name: { ne: "a; without b and c" } }
        hide: [cost]
tools:
  find: { search: item, where: { state: open, team: { lt: 9 } }, returns: [id] }
  add: { create: item, set: { owner: { claim: sub }, state: open } }
  drop: { delete: item, confirm: true, roles: [admin] }
  run: { custom: true, description: Runs, roles: [admin] }
resources:
  item: { uri: "item://{item_id}", entity: item, roles: [admin] }
prompts:
  plan: { text: Plan., roles: [admin] }
`;

const edited = (edits) =>
  edits.reduce((text, [old, replacement]) => {
    expect(text.replace(old, replacement)).not.toBe(text);
    return text.replace(old, replacement);
  }, base);

/** What fails `diff`, of the changes that are about access or units. */
function failing(text, from = base) {
  const [before, after] = [from, text].map((spec) => designed(spec));
  expect(after.diagnostics).toEqual([]);
  const surfaces = new Map([["s", documentOf(before.server, before.surface)]]);
  const lone = { surfaces, read: () => undefined };
  const { servers } = diff(new Map([[after.server, after.surface]]), lone, false);
  return servers[0].changes
    .filter(({ impact, accepted }) => impact === "breaking" && accepted === undefined)
    .filter(({ rule }) => /^(?:access|unit)-(?!narrowed)/.test(rule))
    .map(({ rule, at }) => `${rule} ${at}`);
}

test.for([
  [/auth:[^]*?(?=entities)/, "", "s"],
  ["{ env: A }", "{ env: A }, clerk: { env: C }", "s"],
  ["id.example", "other.example", "s"],
  ["audience: a,", "audience: a, defaultRole: clerk,", "s"],
  ["auth:", "auth:\n  caller: { entity: item, by: { name: { claim: sub } }, role: state }", "s"],
  [/ {4}access:[^]*?(?=tools:)/, "", "s"],
  [/ {8}where:.*\n/, "", "clerk.item"],
  ["team: { claim: team }, ", "", "clerk.item"],
  ["claim: team", "claim: teams", "clerk.item"],
  ["state: [open, shut]", "state: [open, lost]", "clerk.item"],
  ["gte: 5", "gte: 4", "clerk.item"],
  ["gte: 5", "lte: 5", "clerk.item"],
  ["b and c", "b and d", "clerk.item"],
  [/ {8}hide:.*\n/, "", "clerk.item"],
  ["[read, create]", "[read, create, delete]", "clerk.item"],
  ["admin: all", "admin: all\n      guest: { can: [read] }", "guest.item"],
  ["pin: { type: string?, hidden: true }", "pin: string?", "item.pin"],
  ["code: { type: string?, hidden: true }", "code: string?", "item.box.code"],
  ["pin: { type: string?, hidden: true }", "key: { type: string?, renamedFrom: pin }", "item.key"],
  ["pin: {", "copy: { type: string?, renamedFrom: pin }\n      pin: {", "item.copy"],
  [", readOnly: true", "", "item.owner"],
  ["state: open, team", "team", "find"],
  ["lt: 9", "lte: 9", "find"],
  ["owner: { claim: sub }, ", "", "add"],
  ["claim: sub", "claim: name", "add"],
  [", state: open } }", " } }", "add"],
  [" confirm: true,", "", "drop"],
  ["true, roles: [admin]", "true", "drop"],
  ["Runs, roles: [admin]", "Runs, roles: [admin, clerk]", "run"],
  ["item, roles: [admin]", "item", "item"],
  ["Plan., roles: [admin]", "Plan.", "plan"],
])("%s to %j widens access, until it is accepted", ([old, replacement, at]) => {
  const text = edited([[old, replacement]]);
  expect(failing(text)).toEqual([`access-changed ${at}`]);
  const ignore = `lint: { ignore: [{ rule: access-changed, at: ${at}, reason: Agreed. }] }`;
  expect(failing(text + ignore)).toEqual([]);
});

test.for([
  [["state: [open, shut]", "state: open"]],
  [["gte: 5", "gt: 5"]],
  [["{ gte: 5 }", "[5, 7]"]],
  [["where: { team:", "where: { cost: 1, team:"]],
  [["hide: [cost]", "hide: [box, cost]"]],
  [["[read, create]", "[read]"]],
  [["lt: 9", "lte: 8"]],
  [[", state: open } }", ", state: shut } }"]],
  [["readOnly: true", "hidden: true"]],
  [["name: string", "name: string\n      note: text?"]],
  [["tools:\n  find", "  tag: { fields: { a: string }, access: { clerk: all } }\ntools:\n  find"]],
  [
    ["      admin: all\n", ""],
    ["hide: [cost]", "hide: [cost]\n      admin: all"],
  ],
  [
    ["      cost: integer?\n", ""],
    [/ {8}hide:.*\n/, ""],
  ],
  [
    ["cost: integer?", "price: { type: integer?, renamedFrom: cost }"],
    ["[cost]", "[price]"],
    ["team: integer", "crew: { type: integer, renamedFrom: team }"],
    [/(?<= )team: \{/g, "crew: {"],
  ],
])("%j widens nothing", (edits) => {
  expect(failing(edited(edits))).toEqual([]);
});

test("a renaming hides neither a looser rule nor another unit", () => {
  const text = edited([
    ["  item:\n    tools", "  thing:\n    renamedFrom: item\n    tools"],
    [/(?<=(?:search|create|delete|entity): )item/g, "thing"],
    ["{item_id}", "{thing_id}"],
    ["unit: cm", "unit: mm"],
    [/ {8}hide:.*\n/, ""],
  ]);
  expect(failing(text)).toEqual(["access-changed clerk.thing", "unit-changed thing.size"]);
});

test("a role with a dot in its name, like a scope, is compared too", () => {
  const [before, after] = [base, edited([[/ {8}where:.*\n/, ""]])].map((it) =>
    it.replaceAll("clerk", "items.read"),
  );
  expect(failing(after, before)).toEqual(["access-changed items.read.item"]);
  expect(failing(before, before)).toEqual([]);
});

test.for([
  ["create: order, many: 5", "state: open"],
  ["create: order, with: [lines]", "lines.price: 1"],
  ["create: order, with: [lines], many: 5", "lines.price: 1"],
])("a value that { %s } no longer fixes, but takes, widens access", ([tool, fixed]) => {
  const withSet = (set) => `${head}storage: memory
entities:
  order: { fields: { name: string, state: string }, relations: { lines: line.order_id } }
  line: { fields: { order_id: { ref: order }, name: string, price: integer } }
tools:
  add: { ${tool}, set: { ${set} } }
`;
  expect(failing(withSet(""), withSet(fixed))).toEqual(["access-changed add"]);
});
