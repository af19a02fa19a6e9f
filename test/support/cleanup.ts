const pending = [];

/**
 * Runs `cleanup` when the current test file ends. A support module cannot use a top-level `afterAll`,
 * since it is loaded once for all the files of a worker.
 */
export function afterFile(cleanup) {
  pending.push(cleanup);
}

/** Last in, first out: a pooler stops before its cluster. One failure does not stop the others. */
export async function runCleanups() {
  const cleanup = pending.pop();
  if (!cleanup) return;
  try {
    await cleanup();
  } finally {
    await runCleanups();
  }
}
