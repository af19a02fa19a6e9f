import { existsSync } from "node:fs";
import { chmod, constants, copyFile, open, writeFile } from "node:fs/promises";
import { join } from "node:path";

export async function copyToScratch(file: string, scratch: string): Promise<void> {
  const copy = join(scratch, "store.db");
  // Even a reader would leave a write-ahead log beside this file. It has no log now, so nothing is
  // using it and a plain copy is safe.
  if (!existsSync(`${file}-wal`) && (await usesWriteAheadLog(file))) {
    await copyFile(file, copy, constants.COPYFILE_FICLONE);
    return chmod(copy, 0o600);
  }
  await writeFile(copy, "", { mode: 0o600 });
  const { openReadOnly } = await import("../../runtime/engines/sqlite/native/installed.js");
  const native = openReadOnly(file);
  try {
    // The copy is made in one step, because another program's write between steps would restart it.
    await native.backup(copy, { progress: ({ remainingPages }) => remainingPages });
  } finally {
    native.close();
  }
}

/** Byte 18 of a SQLite file is 2 in WAL mode. */
async function usesWriteAheadLog(file: string): Promise<boolean> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(1), 0, 1, 18).finally(() => handle.close());
  return buffer[0] === 2;
}
