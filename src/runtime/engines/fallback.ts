import { explainMissing } from "../common/optional-package.js";
import type { Storage } from "../store/storage.js";

/**
 * The storage `memory`, which every server has even if its spec does not list it. It loads SQLite
 * only when it is opened, so a server on another engine need not install that.
 */
export const fallbackStorage: Storage = {
  type: "memory",
  isDatabase: false,
  async open(tables, root, options) {
    const { memoryStorage } = await import("./sqlite/storage.js").catch(
      explainMissing("better-sqlite3", "The storage memory"),
    );
    return memoryStorage().open(tables, root, options);
  },
};
