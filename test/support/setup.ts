import { afterAll, vi } from "vitest";
import { runCleanups } from "./cleanup.js";

// This runs for each test file. Files share a process, so each must leave it as it found it.

const env = { ...process.env };

afterAll(async () => {
  vi.useRealTimers();
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  for (const name of Object.keys(process.env)) if (!(name in env)) delete process.env[name];
  Object.assign(process.env, env);
  await runCleanups();
});
