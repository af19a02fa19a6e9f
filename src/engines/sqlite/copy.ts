import { existsSync } from "node:fs";
import { chmod, constants, copyFile, open, writeFile } from "node:fs/promises";
import { join } from "node:path";

export async function copyToScratch(file: string, scratch: string): Promise<void> {
  const copy = join(scratch, "store.db");
  // Even a reader would leave a log beside such a file, and without a log nobody is using it.
  if (!existsSync(`${file}-wal`) && (await usesWriteAheadLog(file))) {
    await copyFile(file, copy, constants.COPYFILE_FICLONE);
    return chmod(copy, 0o600);
  }
  await writeFile(copy, "", { mode: 0o600 });
  const { openReadOnly } = await import("../../runtime/engines/sqlite/native/installed.js");
  const native = openReadOnly(file);
  try {
    // In one step: between two, another program's write would make it start again.
    await native.backup(copy, { progress: ({ remainingPages }) => remainingPages });
  } finally {
    native.close();
  }
}

/** Byte 18 of a SQLite file is 2 in that mode. */
async function usesWriteAheadLog(file: string): Promise<boolean> {
  const handle = await open(file);
  const { buffer } = await handle.read(Buffer.alloc(1), 0, 1, 18).finally(() => handle.close());
  return buffer[0] === 2;
}
