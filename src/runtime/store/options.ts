export const storageTypes = ["sqlite", "memory"] as const;

export type StorageType = (typeof storageTypes)[number];

/** What a deployment or a test may choose differently from the spec. */
export interface StoreOptions {
  readonly storage?: string | undefined;
  /** The SQLite file. A relative path starts at the project root. */
  readonly database?: string | undefined;
  /** `false` leaves new tables empty instead of loading their data files. */
  readonly data?: boolean | undefined;
}

export interface OpenStore<Store> {
  readonly store: Store;
  close(): Promise<void>;
}
