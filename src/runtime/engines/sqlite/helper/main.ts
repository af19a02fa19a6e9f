import { messageOf } from "../../../common/errors.js";
import type { RawSqlResult } from "../../../query/database.js";
import { Executor, emptyResult, type Step } from "../executor.js";
import { addFunctions } from "../functions.js";
import { driverOf, type Library } from "../native/better-sqlite3.js";
import { addQueryFunctions } from "../queries/functions.js";
import type { Reply, Request, Source } from "./protocol.js";
import { exitWithServer, memoryGuard } from "./watchdog.js";

// The program of a helper process. `scripts/sqlite-helper.ts` joins it with its imports into one text,
// `program.ts`, so that it starts quickly and needs no file or loader, however the server is bundled.

export function serve(library: Library, binding: string | undefined): void {
  const driver = driverOf(library, binding);
  exitWithServer();
  const withinMemory = memoryGuard();
  // A signal to the whole process group must let the server finish its calls.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, () => undefined);
  let executor: Executor | undefined;
  let hasQueryFunctions = false;
  const environment = { timeZone: "UTC" };

  function open({ database, readonly, pragmas, timeZone }: Source): Executor {
    executor?.native.close();
    const native = driver.open(database, { readonly });
    addFunctions(native);
    hasQueryFunctions = timeZone !== undefined;
    if (hasQueryFunctions) addQueryFunctions(native, () => environment);
    environment.timeZone = timeZone ?? "UTC";
    // Outside WAL mode, a write locks readers out once it spills to the disk, so it gets 256 MB first.
    native.exec(`${pragmas}; pragma cache_spill = -262144`);
    return new Executor(native);
  }

  function run(on: Executor, step: Step): RawSqlResult {
    if (step.timeZone === undefined) return on.run(step);
    if (!hasQueryFunctions) addQueryFunctions(on.native, () => environment);
    hasQueryFunctions = true;
    environment.timeZone = step.timeZone;
    return withinMemory(() => on.run(step));
  }

  function replyTo({ source, rollBackFirst, steps, wantsCopy }: Request): Reply {
    try {
      if (source) executor = open(source);
      if (!executor) throw new Error("No database is open");
      if (rollBackFirst) executor.rollBack();
      let result = emptyResult;
      for (const step of steps) result = run(executor, step);
      return { result, copy: wantsCopy ? executor.native.serialize() : undefined };
    } catch (error) {
      return { message: messageOf(error), code: driver.codeOf(error) };
    }
  }

  process.on("message", (request: Request) => process.send?.(replyTo(request)));
}
