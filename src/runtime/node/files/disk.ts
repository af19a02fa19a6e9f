import {
  closeSync,
  fchmodSync,
  fchownSync,
  fstatSync,
  fsyncSync,
  openSync,
  readSync,
  renameSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname } from "node:path";
import { ToolError } from "../../common/errors.js";

const unsupported = ["EPERM", "EINVAL", "ENOSYS", "ENOTSUP"];

/**
 * Writes a file's new content to `draft`, and returns the function that moves it into place. That
 * function needs no more disk space.
 */
export function prepareReplacement(file: string, draft: string, bytes: Buffer): () => void {
  writeWithPermissionsOf(file, draft, bytes, () => {
    throw new ToolError(
      "unavailable",
      `${basename(file)} would lose its group, which the server's user is not in. Nothing was changed; a retry will not help.`,
    );
  });
  return () => moveIntoPlace(draft, file);
}

/**
 * Writes a new file with the mode, owner and group of `original`. It never has wider permissions
 * than that.
 */
export function writeWithPermissionsOf(
  original: string,
  file: string,
  content: Buffer | string,
  onOtherGroup?: () => void,
): void {
  const { mode, uid, gid } = statSync(original);
  syncAndClose(openSync(file, "wx", 0o600), (descriptor) => {
    // On a full disk, a single write can be partial without an error. This call keeps writing until
    // it gets one.
    writeFileSync(descriptor, content);
    // Only root can change a file's owner, but a member of the group can still set the group.
    if (!succeeds(() => fchownSync(descriptor, uid, gid), ...unsupported))
      succeeds(() => fchownSync(descriptor, -1, gid), ...unsupported);
    const [group, others] = [(mode >> 3) & 0o7, mode & 0o7];
    const isOtherGroup = fstatSync(descriptor).gid !== gid && group !== others;
    if (isOtherGroup) onOtherGroup?.();
    const kept = isOtherGroup ? (mode & ~0o070) | ((group & others) << 3) : mode;
    succeeds(() => fchmodSync(descriptor, kept), ...unsupported);
  });
}

export function moveIntoPlace(draft: string, file: string): void {
  renameSync(draft, file);
  syncFolder(dirname(file));
}

/** A power cut could undo a rename. Windows and some mounts cannot sync a folder. */
export function syncFolder(folder: string): void {
  succeeds(() => syncAndClose(openSync(folder, "r")), "EPERM", "EINVAL", "EISDIR", "EACCES");
}

function syncAndClose(descriptor: number, write?: (descriptor: number) => void): void {
  try {
    write?.(descriptor);
    fsyncSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}

/** Compares in chunks, so that a large file is not held in memory twice. */
export function hasContent(path: string, bytes: Buffer): boolean {
  const [descriptor, piece] = [openSync(path, "r"), Buffer.allocUnsafe(2 ** 16)];
  try {
    for (let at = 0; ;) {
      const length = readSync(descriptor, piece);
      if (length === 0) return at === bytes.length;
      if (!piece.subarray(0, length).equals(bytes.subarray(at, (at += length)))) return false;
    }
  } finally {
    closeSync(descriptor);
  }
}

/**
 * Returns a string that changes with the file. A second edit within one clock tick may not change
 * it.
 */
export function stampOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? [stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join() : "absent";
}

/**
 * Returns whether the file changed so recently that another edit could leave its stamp unchanged.
 */
export function isRecentlyChanged(path: string): boolean {
  const { ctimeMs = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
  // Some file systems have a timestamp resolution of one or two seconds.
  return Math.abs(Date.now() - ctimeMs) < (ctimeMs % 1000 === 0 ? 2000 : 20);
}

/** Returns false if the step fails with one of these codes. Any other failure is thrown. */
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

/** Returns whether the error comes from the operating system rather than from a file's content. */
export function isSystemError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}
