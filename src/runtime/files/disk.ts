import {
  closeSync,
  fchmodSync,
  fchownSync,
  fsyncSync,
  openSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { dirname } from "node:path";

/**
 * Gets a file's next content onto the disk as `draft`, and returns the step that puts it in place.
 * Whatever needs room has happened by then.
 */
export function prepareReplacement(file: string, draft: string, bytes: Buffer): () => void {
  const { mode, uid, gid } = statSync(file);
  synced(openSync(draft, "wx", mode), (descriptor) => {
    // On a full disk a single write stops short without an error. This goes on until it gets one.
    writeFileSync(descriptor, bytes);
    succeeds(() => fchownSync(descriptor, uid, gid), "EPERM", "EINVAL", "ENOSYS");
    succeeds(() => fchmodSync(descriptor, mode), "EPERM", "EINVAL", "ENOSYS");
  });
  return () => {
    renameSync(draft, file);
    // A power cut could undo the renaming. Windows and some mounts cannot sync a folder.
    succeeds(() => synced(openSync(dirname(file), "r")), "EPERM", "EINVAL", "EISDIR", "EACCES");
  };
}

function synced(descriptor: number, write?: (descriptor: number) => void): void {
  try {
    write?.(descriptor);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** False if the step fails with one of these codes. Any other failure is thrown. */
export function succeeds(step: () => unknown, ...codes: string[]): boolean {
  try {
    step();
    return true;
  } catch (error) {
    if (hasCode(error, ...codes)) return false;
    throw error;
  }
}

export function hasCode(error: unknown, ...codes: string[]): boolean {
  return error instanceof Error && "code" in error && codes.includes(String(error.code));
}
