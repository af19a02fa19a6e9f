import { parse } from "jsonc-parser";
import { expect, test } from "vitest";
import { mergeEntry } from "../../src/hosts/connect/configuration.js";
import { Project } from "../support/project.js";

const entry = { command: "node", args: ["main.ts"], env: { KEY: "${env:KEY}" } };
const project = new Project();

function merge(text, replace = false) {
  project.write({ "mcp.json": text });
  const slot = { file: project.path("mcp.json"), section: "servers", name: "s", replace };
  return mergeEntry(slot, { entry, programs: ["main.ts", "s.mjs"] });
}

function isSubsequence(part, whole) {
  let at = 0;
  for (const character of whole) if (character === part[at]) at++;
  return at === part.length;
}

test.for([
  "",
  "// only a comment",
  "{}",
  '{"inputs":[]}',
  '\ufeff{\r\n    "servers": {\r\n        // none yet\r\n    }\r\n}\r\n',
  '{\n\t"servers": {\n\t\t"a": { "n": 12345678901234567890 }, /* last, */\n\t},\n}\n',
  '{"servers":{"a":{"url":"http://a/}"} /* , */},"z":1}',
  '{\n  "servers": {\n    "a": {} // one, two\n  }\n}',
])("%j only gains text, and a second run changes nothing", (before) => {
  const { text } = merge(before);
  const errors = [];
  const read = (it, faults = []) =>
    parse(it.replace("\ufeff", ""), faults, { allowTrailingComma: /,\s*}/.test(before) });
  const old = read(before) ?? {};
  expect(read(text, errors)).toEqual({ ...old, servers: { ...old.servers, s: entry } });
  expect(errors).toEqual([]);
  expect(isSubsequence(before, text)).toBe(true);
  expect(text).not.toMatch(before.includes("\r") ? /[^\r]\n/ : /\r/);
  expect(merge(text)).toMatchObject({ text, isChanged: false });
});

test("an earlier entry keeps what its owner added", () => {
  const { text } = merge(`{ "servers": { "s": {
    "command": "old", // why
    "args": ["s.mjs", "--read-only"], "timeout": 5, "env": { "KEY": "\${input:key}" } } } }`);
  expect(text).toContain('"command": "node", // why');
  expect(parse(text).servers.s).toEqual({ ...entry, timeout: 5, env: { KEY: "${input:key}" } });
});

test("another server of the same name goes only with --replace", () => {
  const before = '{ "servers": { "s": { "url": "http://a" } } }';
  expect(() => merge(before)).toThrow("has another server called `s`");
  expect(parse(merge(before, true).text).servers.s).toEqual(entry);
});

test.for([
  ['{\n "servers": { "a": 1 "b": 2 } }', "mcp.json:2:22 is not valid JSON (CommaExpected)"],
  ["[]", "has no object at its top"],
  ['{ "servers": [] }', 'has no object in "servers"'],
  ['{ "servers": {}, "servers": {} }', 'has "servers" twice'],
  [Buffer.from("\ufeff{}", "utf16le"), "is not UTF-8"],
])("%j is refused", ([text, message]) => {
  expect(() => merge(text)).toThrow(message);
});
