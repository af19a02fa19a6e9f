import { chmodSync, chownSync, statSync, writeFileSync } from "node:fs";

/**
 * Returns the group and other mode bits for a copy in the group `gid`. They allow no more than any
 * source does.
 */
export function sharedMode(sources: readonly string[], gid: number | undefined): number {
  return sources
    .flatMap((source) => statSync(source, { throwIfNoEntry: false }) ?? [])
    .reduce((mode, source) => {
      // The members of another group may do only what everyone may.
      const group = source.gid === gid ? source.mode & 0o060 : (source.mode & 0o006) << 3;
      return mode & (group | (source.mode & 0o006));
    }, 0o066);
}

/** Creates an empty file with the owner of the first source, and as private as each of them. */
export function createLike(file: string, sources: readonly [string, ...string[]]): void {
  writeFileSync(file, "", { flag: "wx", mode: 0o600 });
  const { uid, gid } = statSync(sources[0]);
  // Only root may change a file's owner. Other users may only change it to one of their own groups.
  for (const owner of [-1, uid]) {
    try {
      chownSync(file, owner, gid);
    } catch {
      break;
    }
  }
  chmodSync(file, 0o600 | sharedMode(sources, statSync(file).gid));
}

/**
 * Removes all permissions on a database and its log from anyone whom the mode `readable` does not
 * let read.
 */
export function restrict(file: string, readable: number): void {
  for (const path of [file, `${file}-wal`, `${file}-shm`]) {
    const mode = statSync(path, { throwIfNoEntry: false })?.mode ?? 0;
    const excess = mode & 0o066 & ~(readable | (readable >> 1));
    if (excess !== 0) chmodSync(path, mode & ~excess);
  }
}
