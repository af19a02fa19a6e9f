import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Application } from "../node/main.js";
import type { OpenStore } from "../store/backend.js";
import type { StoreOptions } from "../store/options.js";

/**
 * Opens a store in a temporary folder. Without `withDataAndHooks` it is empty and has no hooks,
 * because the sample records may break the hooks' rules.
 */
export async function openScratch<Store>(
  { openStore }: Application<Store>,
  options: Pick<StoreOptions, "storage" | "database" | "standIn">,
  withDataAndHooks: boolean,
): Promise<OpenStore<Store>> {
  const scratch = mkdtempSync(join(tmpdir(), "mcp-contract-"));
  const remove = () => rmSync(scratch, { recursive: true });
  try {
    const opened = await openStore({
      ...options,
      scratch,
      data: withDataAndHooks,
      hooks: withDataAndHooks,
    });
    return { ...opened, close: () => opened.close().finally(remove) };
  } catch (error) {
    remove();
    throw error;
  }
}
