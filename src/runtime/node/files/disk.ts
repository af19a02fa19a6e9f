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
 * Gets a file's next content onto the disk as `draft`, and returns the step that puts it in place.
 * Whatever needs room has happened by then.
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

/** Writes a new file with the mode, owner and group of `model`. It is never more open than that. */
export function writeWithPermissionsOf(
  original: string,
  file: string,
  content: Buffer | string,
  onOtherGroup?: () => void,
): void {
  const { mode, uid, gid } = statSync(original);
  syncAndClose(openSync(file, "wx", 0o600), (descriptor) => {
    // On a full disk a single write stops short without an error. This goes on until it gets one.
    writeFileSync(descriptor, content);
    // Only root can give a file away, but a member of its group can keep that.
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

/** A power cut could undo a renaming. Windows and some mounts cannot sync a folder. */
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

/** Compares piece by piece, so that a large file is not held twice. */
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

/** A text that changes with the file, though a second edit within the clock's tick may not show. */
export function stampOf(path: string): string {
  const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
  return stats ? [stats.ino, stats.size, stats.mtimeNs, stats.ctimeNs].join() : "absent";
}

/** Whether the file has changed so lately that another edit could leave its stamp as it is. */
export function isRecentlyChanged(path: string): boolean {
  const { ctimeMs = 0 } = statSync(path, { throwIfNoEntry: false }) ?? {};
  // Some file systems count whole seconds, or two.
  return Math.abs(Date.now() - ctimeMs) < (ctimeMs % 1000 === 0 ? 2000 : 20);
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

/** A failure of the operating system, and not of what a file holds. */
export function isSystemError(error: unknown): boolean {
  return error instanceof Error && "syscall" in error;
}
