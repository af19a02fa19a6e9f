import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { median, printTable, whole } from "../support/figures.js";
import { inPostgres } from "../support/postgres.js";
import { mcpgen, temporaryProject } from "../support/project.js";

/** Each makes one call, and throws unless the reply is right. */
export type Calls = Record<string, (round: number) => Promise<void>>;

export interface Subject {
  /** The name of its spec. */
  readonly name: string;
  readonly sizes: readonly [small: number, large: number];
  fill(place: Place, rows: number): Promise<void>;
  callsOf(client: Client, rows: number): Promise<Calls>;
}

export interface Place {
  readonly storage: string;
  /** A path or a URL. */
  readonly database: string;
  readonly migrate: () => void;
}

const rounds = Number(process.env["ROUNDS"] ?? 300);
const base = process.env["MCP_TEST_POSTGRES_URL"] ?? "";

/** Calls a server of each size in turn, and prints the medians. Returns the greatest ratio of a call. */
export async function compareSizes(subject: Subject, storage: string): Promise<number> {
  const { name, sizes } = subject;
  const cwd = temporaryProject({
    [`specs/${name}.yaml`]: readFileSync(`bench/scale/specs/${name}.yaml`, "utf8"),
  });
  mcpgen(cwd, "generate");
  const nameFor = (size: number) => `mcpgen_bench_${name}_${size}`;
  const servers: { client: Client; pid: number | null }[] = [];
  const calls: Calls[] = [];
  try {
    for (const size of sizes) {
      const database =
        storage === "sqlite"
          ? join(cwd, `${nameFor(size)}.db`)
          : base.replace(/\/\w*(?=\?|$)/, `/${nameFor(size)}`);
      const flags = ["--storage", storage, "--database", database];
      const args = ["--import", "tsx", `generated/${name}/main.ts`, ...flags];
      const migrate = () => void execFileSync(process.execPath, [...args, "migrate"], { cwd });
      if (storage === "postgres") await inPostgres(base, `create database ${nameFor(size)}`);
      await subject.fill({ storage, database, migrate }, size);
      const transport = new StdioClientTransport({ command: process.execPath, args, cwd });
      const client = new Client({ name: "bench", version: "1.0.0" });
      await client.connect(transport);
      servers.push({ client, pid: transport.pid });
      calls.push(await subject.callsOf(client, size));
    }
    const times = await timesOf(calls);
    const memory = servers.map(
      ({ pid }) => Number(execFileSync("ps", ["-o", "rss=", "-p", String(pid)])) / 1024,
    );
    printTable([
      [storage, ...sizes.map(whole), "Ratio"],
      ...[...times, ["memory, MB", memory] as const].map(([label, [small = NaN, large = NaN]]) => [
        label,
        ...[small, large, large / small].map((it) => it.toFixed(2)),
      ]),
    ]);
    return Math.max(...times.map(([, [small = NaN, large = NaN]]) => large / small));
  } finally {
    for (const { client } of servers) await client.close();
    for (const size of storage === "postgres" ? sizes : [])
      await inPostgres(base, `drop database if exists ${nameFor(size)} with (force)`);
  }
}

async function timesOf(calls: readonly Calls[]): Promise<[string, number[]][]> {
  const rows: [string, number[]][] = [];
  for (const name of Object.keys(calls[0] ?? {})) {
    const times = calls.map((): number[] => []);
    for (let round = 0; round < rounds; round++) {
      for (const [index, own] of calls.entries()) {
        const start = performance.now();
        await own[name]?.(round);
        times[index]?.push(performance.now() - start);
      }
    }
    rows.push([`${name}, ms`, times.map(median)]);
  }
  return rows;
}
