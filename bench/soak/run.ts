// Whether a server stays right, and its memory flat, under many calls from many callers.
// npm run bench:soak, which passes further arguments to the server. CALLS=20000 makes it shorter.
import { inspect } from "node:util";
import { Caller } from "./caller.js";
import { startServer } from "./server.js";

const calls = Number(process.env["CALLS"] ?? 200_000);
const [stages, callerCount] = [10, 64];
/** Until then, sessions that were left behind fill the server's limit for them. */
const warmStages = 5;
/** Over 100,000 calls, a leak of 20 bytes a call. */
const maxGrowthMb = 2;

let [failures, made, sessions] = [0, 0, 0];

function fail(cause: unknown): void {
  console.error(typeof cause === "string" ? cause : inspect(cause));
  process.exitCode = 1;
  if (++failures === 20) process.exit();
}

const server = await startServer(process.argv.slice(2), fail);
const callers = Array.from({ length: callerCount }, (_, number) => new Caller(number));
const lives: number[] = [];
console.log("| Calls | Sessions | Failures | Calls a second | Live, MB | Resident, MB |");
console.log("| --- | --- | --- | --- | --- | --- |");
for (let stage = 1; stage <= stages; stage++) {
  const [goal, start] = [(calls * stage) / stages, performance.now()];
  const isDue = () => made < goal;
  await Promise.all(
    callers.map(async (caller) => {
      for (; isDue(); sessions++)
        await caller.visit(server.url, () => isDue() && ++made > 0).catch(fail);
    }),
  );
  const rate = calls / stages / ((performance.now() - start) / 1000);
  const { live, resident } = await server.memory();
  lives.push(live);
  const row = [made, sessions, failures, rate.toFixed(0), live.toFixed(1), resident.toFixed(0)];
  console.log(`| ${row.join(" | ")} |`);
}
await server.stop();

const growth = (lives.at(-1) ?? NaN) - (lives[warmStages - 1] ?? NaN);
console.log(`Live memory changed by ${growth.toFixed(1)} MB after the first ${warmStages} rows.`);
if (!(growth <= maxGrowthMb)) fail(`That is more than ${maxGrowthMb} MB.`);
