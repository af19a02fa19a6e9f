import { Worker } from "node:worker_threads";
import { messageOf } from "../../../common/errors.js";
import { Executor, emptyResult } from "../executor.js";
import { addFunctions } from "../functions.js";
import { driverOf, type Library } from "../native/better-sqlite3.js";
import { addQueryFunctions } from "../queries/functions.js";
import type { Reply, Request, Source } from "./protocol.js";

// The program of a helper process. `scripts/sqlite-helper.ts` joins it with its imports into one text,
// `program.ts`, so that it starts quickly and needs no file or loader, however the server is bundled.

// A statement may block the main thread forever, so another thread watches for the server's exit,
// which closes standard input.
const watchdog = `try { require("node:fs").readSync(0, Buffer.alloc(1)); } finally { process.kill(process.pid, "SIGKILL"); }`;

export function serve(library: Library, binding: string | undefined): void {
  const driver = driverOf(library, binding);
  new Worker(watchdog, { eval: true, execArgv: [], env: {} });
  // A signal to the whole process group must let the server finish its calls.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => undefined);
  let executor: Executor | undefined;
  let hasQueryFunctions = false;
  const environment = { timeZone: "UTC" };

  function open({ database, readonly, pragmas }: Source): Executor {
    executor?.native.close();
    const native = driver.open(database, { readonly });
    addFunctions(native);
    hasQueryFunctions = false;
    // Outside WAL mode, a write locks readers out once it spills to the disk, so it gets 256 MB first.
    native.exec(`${pragmas}; pragma cache_spill = -262144`);
    return new Executor(native);
  }

  function replyTo({ source, rollBackFirst, steps, wantsCopy }: Request): Reply {
    try {
      if (source) executor = open(source);
      if (!executor) throw new Error("No database is open");
      if (rollBackFirst) executor.rollBack();
      let result = emptyResult;
      for (const step of steps) {
        if (step.timeZone !== undefined) {
          if (!hasQueryFunctions) addQueryFunctions(executor.native, () => environment);
          hasQueryFunctions = true;
          environment.timeZone = step.timeZone;
        }
        result = executor.run(step);
      }
      return { result, copy: wantsCopy ? executor.native.serialize() : undefined };
    } catch (error) {
      return { message: messageOf(error), code: driver.codeOf(error) };
    }
  }

  process.on("message", (request: Request) => process.send?.(replyTo(request)));
}
