import { mkdirSync, readdirSync, readFileSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { prepareReplacement } from "../../src/runtime/node/files/disk.js";
import { lock } from "../../src/runtime/node/files/lock.js";
import { temporaryFolder } from "../support/project.js";

function dataFile() {
  const folder = temporaryFolder();
  const file = join(folder, "a.json");
  writeFileSync(file, "old");
  return { folder, file, age: () => utimesSync(`${file}.lock`, 0, 0) };
}

test("another machine's lock is waited for until it expires, and goes with its draft", async () => {
  const { folder, file, age } = dataFile();
  const owner = `${file}.lock/${2 ** 22 + 1}-00@elsewhere`;
  mkdirSync(owner, { recursive: true });
  writeFileSync(join(owner, "next"), "half");
  const waiting = lock(file);
  expect(await Promise.race([waiting, sleep(100, "waiting")])).toBe("waiting");
  age();
  (await waiting).release();
  expect(readdirSync(folder)).toEqual(["a.json"]);
});

test("an owner whose lock has expired can neither write nor release the next owner's", async () => {
  const { file, age } = dataFile();
  const stalled = await lock(file);
  const replace = prepareReplacement(file, join(stalled.folder, "next"), Buffer.from("stale"));
  age();
  const next = await lock(file);
  expect(replace).toThrow("ENOENT");
  stalled.release();
  prepareReplacement(file, join(next.folder, "next"), Buffer.from("new"))();
  next.release();
  expect(readFileSync(file, "utf8")).toBe("new");
});
