import type { Engine } from "../database/engine.js";
import { allEngines, embeddedEngine, type EngineName, engines } from "./index.js";

/** A spec's `storage` is an engine's own database, or one of two that the embedded engine serves. */
export type StorageType = EngineName | "file" | "memory";

export const storageTypes: readonly StorageType[] = [
  ...allEngines.map(({ name }) => name),
  "file",
  "memory",
];

export interface StorageTraits {
  /** The engine whose SQL it runs, and whose packages it needs. */
  readonly engine: Engine<EngineName>;
  /**
   * Where the records are kept. Only a database has migrations, and only memory loses them on exit.
   */
  readonly keeps: "database" | "dataFiles" | "memory";
  /** Whether it is reached by a URL, in which case tests and the workbench cannot rely on it. */
  readonly needsServer: boolean;
  /** The entry point of the runtime that opens it. */
  readonly runtimeEntry: EngineName | "files";
  /** The call with which generated code opens it. */
  readonly storageCall: Engine["storageCall"];
}

const withoutDatabase: Record<Exclude<StorageType, EngineName>, StorageTraits> = {
  file: {
    engine: embeddedEngine,
    keeps: "dataFiles",
    needsServer: false,
    runtimeEntry: "files",
    storageCall: () => ({ callee: "fileStorage", arguments: [] }),
  },
  memory: {
    engine: embeddedEngine,
    keeps: "memory",
    needsServer: false,
    runtimeEntry: embeddedEngine.name,
    storageCall: () => ({ callee: "memoryStorage", arguments: [] }),
  },
};

export function storageTraits(type: StorageType): StorageTraits {
  if (type === "file" || type === "memory") return withoutDatabase[type];
  const engine = engines[type];
  return {
    engine,
    keeps: "database",
    needsServer: engine.location.key === "url",
    runtimeEntry: type,
    storageCall: (settings) => engine.storageCall(settings),
  };
}

/** Returns the traits of the storage that a server starts with, which is the first of its list. */
export function defaultStorageOf([type = "memory"]: readonly StorageType[]): StorageTraits {
  return storageTraits(type);
}

/** Returns the engines of the storages that are databases, in the same order. */
export function databasesAmong(types: readonly StorageType[]): Engine<EngineName>[] {
  return types.map(storageTraits).flatMap((it) => (it.keeps === "database" ? [it.engine] : []));
}

/** Returns the engines whose SQL these storages run, each once. */
export function enginesOf(types: readonly StorageType[]): Engine<EngineName>[] {
  return [...new Set(types.map((type) => storageTraits(type).engine))];
}

/** Whether one of the storages keeps its records in the entities' data files. */
export function keepsDataFiles(types: readonly StorageType[]): boolean {
  return types.some((type) => storageTraits(type).keeps === "dataFiles");
}
