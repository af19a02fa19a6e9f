import fc from "fast-check";
import { expect, test } from "vitest";
import { parse, stringify } from "yaml";
import { patchYaml } from "../../src/import/update/patch.js";
import { YamlText } from "../../src/import/update/yaml-text.js";

const read = (text) => JSON.parse(JSON.stringify(parse(text, { merge: true })));

function patched(text, change, ownComments = []) {
  const wanted = read(text);
  change(wanted);
  return patchYaml(new YamlText(text), wanted, new Set(ownComments));
}

test.for([
  ["a:   'x'  # One\r\nb: 1.10\r\n", (it) => (it.c = 2), "a:   'x'  # One\r\nb: 1.10\r\nc: 2\r\n"],
  ["\ufeffa: 1\nb: 2", (it) => (it.c = 3), "\ufeffa: 1\nb: 2\nc: 3"],
  ["a: {x: 1,y: 2} # c\n", (it) => (it.a.z = "p, q"), 'a: {x: 1,y: 2, z: "p, q"} # c\n'],
  ["a: [x, 'y', z]\n", (it) => it.a.shift(), "a: ['y', z]\n"],
  ["a: [ x, 'y', z ]\n", (it) => it.a.pop(), "a: [ x, 'y' ]\n"],
  ["a: [\n  x, # One\n  y,\n  z\n]\n", (it) => it.a.pop(), "a: [\n  x, # One\n  y\n]\n"],
  [
    "a: [\n  x, # One\n  y\n]\n",
    (it) => it.a.splice(1, 0, "n"),
    "a: [\n  x, # One\n  n,\n  y\n]\n",
  ],
  ["a:\n- x # One\n- y\n", (it) => it.a.splice(1, 1, "n"), "a:\n- x # One\n- n\n"],
  ["a: [x, { l: [p, 'q'] }]\n", (it) => it.a[1].l.shift(), "a: [x, { l: ['q'] }]\n"],
  ["a:\n  # Mine\n  x: 1\n  y: 2\n", (it) => delete it.a.x, "a:\n  # Mine\n  y: 2\n"],
  ["a:\n  y: 2\n  # Imported\n  x: 1\n", (it) => delete it.a.x, "a:\n  y: 2\n"],
  ["a: >\n  # Text\n  more\nb: 1\n", (it) => (it.a = "n"), "a: n\nb: 1\n"],
  ["a:\n  x: 1\n\n  y: 2\n\n  z: 3\n", (it) => delete it.a.y, "a:\n  x: 1\n\n  z: 3\n"],
  [
    "a:\n    x: 1\n",
    (it) => (it.a.y = { fields: { p: "q" } }),
    "a:\n    x: 1\n    y:\n        fields:\n            p: q\n",
  ],
  ["a: &t { x: 1 }\nb: *t\n", (it) => (it.b.y = 2), "a: &t { x: 1 }\nb: { <<: *t, y: 2 }\n"],
  ["a: &t { x: 1 }\nb: *t\n", (it) => (it.a.x = it.b.x = 2), "a: &t { x: 2 }\nb: *t\n"],
  ["a: &t x\nb: *t\n", (it) => (it.a = "y"), "a: &t y\nb: x\n"],
  [
    "a: &t { x: 1 }\nb:\n  <<: *t\n  y: 2\n",
    (it) => (it.b.x = 3),
    "a: &t { x: 1 }\nb:\n  <<: *t\n  x: 3\n  y: 2\n",
  ],
])("%j changes only where it must", ([text, change, expected]) => {
  expect(patched(text, change, ["# Imported"])).toBe(expected);
});

test.for([
  ["a: 1\nb: &t { x: 1 }\nc: *t\n", (it) => delete it.b, "holds your `&t`"],
  ["a: 1\nb:\n  # Why\n  x: 1\n", (it) => delete it.b, "holds your `# Why`"],
  ["a: [\n  x, # One\n  y\n]\n", (it) => it.a.shift(), "holds your `# One`"],
  ["a: &t { x: 1 }\nb: { <<: *t, y: 2 }\n", (it) => delete it.b.x, "`b.x` must change"],
])("%j is left for the user to change", ([text, change, message]) => {
  expect(patched(text, change)).toMatchObject([{ message: expect.stringContaining(message) }]);
});

test("any text can be edited into any value, in every style", () => {
  const key = fc.constantFrom("a", "b", "c", "fields");
  const word = fc.constantFrom("x", "y", "z", "p, q", "- #", "two\nlines", 1, true);
  const { mapping } = fc.letrec((tie) => ({
    mapping: fc.dictionary(key, tie("value"), { minKeys: 1, noNullPrototype: true }),
    value: fc.oneof({ maxDepth: 3 }, word, fc.uniqueArray(word), tie("mapping")),
  }));
  const style = fc.record({
    collectionStyle: fc.constantFrom("any", "flow"),
    indent: fc.constantFrom(2, 4),
    indentSeq: fc.boolean(),
    lineWidth: fc.constantFrom(30, 80),
  });
  const newline = fc.constantFrom("\n", "\r\n");
  fc.assert(
    fc.property(mapping, mapping, style, newline, (before, after, options, end) => {
      const text = stringify({ top: before, z: 1 }, options).replaceAll("\n", end);
      const edited = patchYaml(
        new YamlText(`# Mine${end}${text}`),
        { top: after, z: 1 },
        new Set(),
      );
      expect(edited).toMatch(/^# Mine/);
      expect(parse(edited)).toEqual({ top: after, z: 1 });
      expect(edited.replaceAll(end, "")).not.toMatch(/[\r\n]/);
    }),
    { seed: 1, numRuns: 100 },
  );
});
