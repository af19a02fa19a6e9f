import { isReachable } from "../../model/references.js";
import type { ChildInput, CreateTool } from "../../model/tools/tool.js";
import type { Values } from "../../runtime/values/json.js";
import { Code, literal } from "../text.js";
import type { EntitySuite } from "./entity-suite.js";
import { argumentsFrom } from "./record-arguments.js";
import type { Sample } from "./samples.js";
import { recordAfterCreate, withoutStates } from "./writes.js";

/** Tests that a create stores the children in its `with`, and nothing if one of them is refused. */
export function testChildren(
  tool: CreateTool,
  suite: EntitySuite,
  sample: Sample,
  args: Values,
): void {
  if (recordAfterCreate(tool, sample, args, suite).isRefused) return;
  for (const child of tool.children) testRelation(child, suite, sample, args);
}

function testRelation(
  { name, by, tool: given }: ChildInput,
  suite: EntitySuite,
  sample: Sample,
  args: Values,
): void {
  const [tool, { table }] = [withoutStates(given), suite.entity];
  const samples = suite.samplesOf(tool.entity);
  const others = [...samples.parents].flatMap(([field, it]) => (field === by ? [] : [it]));
  // The other parents are stored first, so they must not need the new record.
  if (others.some((it) => isReachable(it.entity.table, table, false))) return;
  // The test's caller lacks the claims that a child would store.
  if (tool.set.some((it) => "claim" in it) || tool.entity.table === table) return;
  const parent = { [by]: sample.values[table.key.join()] };
  const children: { args: Values; after: Sample; known: Values }[] = [];
  for (const it of samples.matching([]).slice(0, 2)) {
    const own = argumentsFrom(tool.inputFields, it.values);
    const after = recordAfterCreate(tool, it, own, { samples, inputs: suite.inputs }, parent);
    // The parent's own values are not those of its sample, where the server chooses them.
    const fromParent = tool.set.flatMap((one) =>
      "expression" in one &&
      one.expression.reads.some((path) =>
        path.startsWith(`${tool.entity.table.fields[by]?.ref?.as}.`),
      )
        ? [one.name]
        : [],
    );
    const unknown = [by, ...(after.generated ?? []), ...fromParent];
    const known = Object.entries(after.values).filter(([field]) => !unknown.includes(field));
    if (!after.isRefused && children.every((other) => samples.canCoexist(after, other.after)))
      children.push({ args: own, after, known: Object.fromEntries(known) });
  }
  const [first] = children;
  if (!first) return;
  const stored = `(await ${suite.repositoryOf(tool.entity)}.search()).items`;
  const arrange = suite.saveAncestorsOf(others);
  suite.test(
    `stores its ${name} with it`,
    ...arrange,
    suite.callCode("call", { ...args, [name]: children.map((it) => it.args) }),
    `const [record] = await ${suite.use("stored")}()`,
    `const children = ${stored}`,
    suite.expect("children", "toHaveLength", String(children.length)),
    ...children.map(({ known }) => {
      const members = literal({
        [by]: new Code(`record?.[${literal(table.key.join())}]`),
        ...known,
      });
      return suite.expect("children", "toContainEqual", `expect.objectContaining(${members})`);
    }),
  );
  const reference = tool.inputFields.find(({ field }) => field.ref && field.type === "integer");
  if (reference)
    suite.test(
      `stores nothing if one of its ${name} is refused`,
      ...arrange,
      suite.expect(
        suite.callCode("failure", {
          ...args,
          [name]: [first.args, { ...first.args, [reference.name]: 987_654 }],
        }),
        "toContain",
        literal(`${name}[1].${reference.name}: `),
      ),
      suite.expectStored(),
      suite.expect(stored, "toEqual", "[]"),
    );
}
