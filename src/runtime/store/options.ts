/** What a deployment or a test may choose differently from the spec. */
export interface StoreOptions {
  readonly storage?: string | undefined;
  /** The database's file, from the project root, or its URL. */
  readonly database?: string | undefined;
  /** A folder to keep everything in, so that neither the database nor the data files are written. */
  readonly scratch?: string | undefined;
  /** `false` starts empty instead of with the data files' records. With `file` storage it needs `scratch`. */
  readonly data?: boolean | undefined;
  /** `false` refuses a database that lacks a migration, instead of applying it. */
  readonly migrate?: boolean | undefined;
  /** A URL that receives all API requests instead, with `$NAME` in place of each variable's value. */
  readonly standIn?: string | undefined;
  /** `false` leaves out the hooks of the handlers module. */
  readonly hooks?: boolean | undefined;
  /** No caller is served, so the database user may be one whom row-level security does not bind. */
  readonly isMaintenance?: boolean | undefined;
}
