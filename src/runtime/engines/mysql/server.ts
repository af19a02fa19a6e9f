import { StartError } from "../../common/errors.js";

/** What differs between MySQL and MariaDB, and between two servers of one kind. */
export interface Server {
  readonly isMariaDb: boolean;
  /** It compares texts by code point, and does not ignore spaces at their end. */
  readonly collation: string;
  /** The longest statement, in bytes. */
  readonly maxStatementBytes: number;
  /** Distinguishes it from other servers behind the same address. */
  readonly identity: string;
}

/** Migrations name this collation, and are run with the server's own. */
export const exactCollation = "utf8mb4_0900_bin";

export const serverFacts = "version(), @@max_allowed_packet, concat_ws(' ', @@hostname, @@port)";

/** The first versions that have `json_table` and such a collation. */
const oldest = { MySQL: [8, 0, 22], MariaDB: [10, 6, 0] };

export function serverOf([given, packet, identity]: readonly unknown[]): Server {
  const version = String(given);
  const isMariaDb = version.includes("MariaDB");
  const least = oldest[isMariaDb ? "MariaDB" : "MySQL"].join(".");
  if (version.localeCompare(least, "en", { numeric: true }) < 0)
    throw new StartError(
      `it has the version ${version}, and the oldest that works is ${isMariaDb ? "MariaDB" : "MySQL"} ${least}.`,
    );
  return {
    isMariaDb,
    collation: isMariaDb ? "utf8mb4_nopad_bin" : exactCollation,
    maxStatementBytes: Number(packet) - 1024,
    identity: String(identity),
  };
}
