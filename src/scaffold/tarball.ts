import { gzipSync } from "fflate";
import { Header } from "tar";
import type { PackageFiles } from "../workspace/package-files.js";

const blockSize = 512;

/**
 * Packs files into an npm tarball. The bytes depend on the files' paths and contents alone: there
 * are no times or owners, and Node's own gzip, which differs between versions, is not used.
 */
export function tarball(files: PackageFiles): Uint8Array {
  const entries = [...files].flatMap(([path, bytes]) => {
    const header = Buffer.alloc(blockSize);
    const facts = { path: `package/${path}`, size: bytes.length, mode: 0o644, mtime: new Date(0) };
    const needsExtension = new Header({ ...facts, type: "File" }).encode(header);
    if (needsExtension) throw new Error(`The path ${path} does not fit in a tarball`);
    return [header, bytes, Buffer.alloc(-bytes.length & (blockSize - 1))];
  });
  return gzipSync(Buffer.concat([...entries, Buffer.alloc(2 * blockSize)]), { mtime: 0 });
}
