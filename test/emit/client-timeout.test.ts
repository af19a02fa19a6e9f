import { expect, onTestFinished, test, vi } from "vitest";
import { sdks } from "../../src/runtime/testing/clients.js";
import { head } from "../support/compile.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";

const spec = `${head}limits: { timeoutMs: 120000 }
tools:
  work:
    custom: true
    description: Works for a while.
    input: { ms: integer }
    output: { done: boolean }
`;

const handlers = `import { vi } from "vitest";

export const tools = {
  async work({ ms }) {
    await vi.advanceTimersByTimeAsync(ms);
    return { done: true };
  },
};
`;

test.for(sdks)("the typed client waits as long as the server does, on SDK %s", async (sdk) => {
  const project = new Project({ "specs/s.yaml": spec, "specs/s.handlers.ts": handlers });
  await project.generate();
  const { createClient } = await import(project.path("generated/s/client.ts"));
  const { client } = await serve(project, "s", { sdk });
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());

  expect(await createClient(client).work({ ms: 90_000 })).toEqual({ done: true });
  const bare = client.callTool({ name: "work", arguments: { ms: 90_000 } });
  await expect(bare).rejects.toThrow(/timed out/i);
});
