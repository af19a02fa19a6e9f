import { isWriter, traitsOf } from "../../model/tools/kinds.js";
import type { Tool } from "../../model/tools/tool.js";
import { requestIdName } from "../../runtime/tools/call-shape.js";
import type { Values } from "../../runtime/values/json.js";
import { Code, literal } from "../text.js";
import type { EntitySuite } from "./entity-suite.js";
import { argumentsFrom } from "./record-arguments.js";
import type { Sample } from "./samples.js";

/** Tests a tool's `many` and `idempotent`. If `allows` says so, `valid` succeeds once `stored` is saved. */
export function testCallShape(
  tool: Tool,
  suite: EntitySuite,
  valid: Values,
  stored: readonly Sample[],
  allows: (args: Values) => boolean,
): void {
  const { many, isIdempotent } = tool;
  const arrange = stored.length > 0 ? [suite.save(...stored)] : [];
  if (many !== undefined) {
    const items = new Code(`Array.from({ length: ${many + 1} }, () => (${literal(valid)}))`);
    suite.test(
      `refuses more than ${many} items`,
      suite.expect(
        suite.plainCallCode("failure", { items }),
        "toMatch",
        "/^invalid_input: items: /",
      ),
    );
  }
  if (!allows(valid)) return;
  const { key } = traitsOf(tool);
  const absent = suite.samples.all.find(
    (it) =>
      key.every(({ path }) => path in it.values) &&
      stored.every((one) => suite.samples.canCoexist(it, one)),
  );
  if (many !== undefined && many > 1 && isWriter(tool) && stored.length > 0 && absent) {
    const items = [valid, { ...valid, ...argumentsFrom(key, absent.values) }];
    suite.test(
      "writes nothing if one item fails",
      ...arrange,
      suite.expect(
        suite.plainCallCode("failure", { items }),
        "toMatch",
        String.raw`/^not_found: items\[1\]: /`,
      ),
      suite.expectStored(...stored),
    );
  }
  if (!isIdempotent) return;
  const args = { ...(many === undefined ? valid : { items: [valid] }), [requestIdName]: "first" };
  const call = suite.plainCallCode("call", new Code("args"));
  suite.test(
    "answers a repeated request without writing again",
    ...arrange,
    `const args = ${literal(args)}`,
    `const result = ${call}`,
    `const records = await ${suite.use("stored")}()`,
    suite.expect(call, "toEqual", "result"),
    suite.expect("await stored()", "toEqual", "records"),
  );
}
