import { expect } from "vitest";
import { call } from "../../src/runtime/client/calls.js";
import { eventually, launch } from "../support/process.js";
import { fixture, Project } from "../support/project.js";

const handlers = `
import { setTimeout as sleep } from "node:timers/promises";
import type { Tools } from "../generated/ledger/handlers.js";

export const tools: Tools = {
  async book({ label, memo, copy, pause_ms }, { store, log }) {
    const { id } = await store.entries.create({ label, memo });
    if (pause_ms) log.info("Pausing");
    if (pause_ms) await sleep(pause_ms);
    await store.receipts.create({ label });
    if (copy) await store.copies.create({ memo: copy });
    return { id, pid: process.pid };
  },
};
`;

export const emptyFiles = {
  "specs/ledger.json": '{ "entries": [], "receipts": [] }',
  "specs/copies.json": "[]",
};

export function ledgerProject() {
  return new Project({
    "specs/ledger.yaml": fixture("test/operations/ledger.yaml"),
    "specs/ledger.handlers.ts": handlers,
    ...emptyFiles,
  }).generate();
}

/** With its server as one file, which starts quickly. */
export async function builtLedger() {
  const project = await ledgerProject();
  expect(await project.mcpgen("build")).toMatchObject({ status: 0 });
  return project;
}

/** The built server as a process on loopback. `wrapper` is a command that becomes it. */
export async function startLedger(project, flags, { port = 0, wrapper = [] } = {}) {
  const [command, ...args] = [...wrapper, process.execPath, project.path("dist/ledger.mjs")];
  const server = launch({ command, args: [...args, "--http", String(port), ...flags] });
  await eventually(() => expect(server.stderr).toMatch(/"Listening".*\n/));
  return Object.assign(server, JSON.parse(/.*"Listening".*/.exec(server.stderr)[0]));
}

/** Writes, and remembers what a server has acknowledged. */
export class Books {
  /** By label: the id, and the amounts that the entry may have. `undefined` stands for deleted. */
  #known = new Map();
  #labels = 0;
  acknowledged = 0;

  /** Books an entry, changes it, and deletes every third. Throws what the first failed call does. */
  async write(client, memo = "Кофе ☕") {
    const number = ++this.#labels;
    const label = `entry ${number}`;
    const { id } = await call(client, "book", { label, memo });
    const entry = { id, memo, amounts: [0] };
    this.#known.set(label, entry);
    this.acknowledged++;
    const change = async (tool, amount) => {
      // Until the reply comes, either state is right.
      entry.amounts.push(amount);
      await call(client, tool, { entry_id: entry.id, amount });
      entry.amounts = [amount];
      this.acknowledged++;
    };
    await change("update_entry", number);
    if (number % 3 === 0) await change("delete_entry", undefined);
  }

  /** Asserts that the store has all that was acknowledged, and no half of a write. */
  async audit(session) {
    const fields = ["id", "label", "amount", "memo"];
    const entries = await session.all("search_entries", { limit: 100, fields });
    const receipts = (await session.all("search_receipts", { limit: 100 })).map((it) => it.label);
    const [stored, receipted] = [new Map(entries.map((it) => [it.label, it])), new Set(receipts)];
    const lost = [...this.#known].filter(([label, { id, memo, amounts }]) => {
      const found = stored.get(label);
      const isIntact = !found || (found.id === id && found.memo === memo);
      return !isIntact || !amounts.includes(found?.amount) || !receipted.has(label);
    });
    expectNone({
      lost,
      withoutReceipt: entries.filter(({ label }) => !receipted.has(label)),
      withoutEntry: receipts.filter((label) => !stored.has(label) && !this.#known.has(label)),
      twice: receipts.length - receipted.size,
    });
  }
}

function expectNone(faults) {
  expect(faults).toEqual({ lost: [], withoutReceipt: [], withoutEntry: [], twice: 0 });
}
