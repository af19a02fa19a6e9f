import { expect } from "vitest";
import { openWorkbench } from "../../src/dev/workbench.js";
import { locate } from "../../src/workspace/project.js";
import { eventually } from "../support/process.js";

/** A workbench in this process that has tried to start its server, and its page's requests. */
export async function opened(project, options = {}) {
  const workbench = await openWorkbench(locate({ cwd: project.root }), { port: 0, ...options });
  const { url, session } = workbench;
  const post = (name, input) =>
    fetch(`${url}api/${name}`, {
      method: "POST",
      headers: { origin: new URL(url).origin },
      body: JSON.stringify(input),
    });
  await eventually(() => expect(session.state.isLoading).toBe(false));
  return {
    ...workbench,
    post,
    call: async (tool, input = {}) => (await post("call", { tool, input })).json(),
    /** Makes a change, and gives the state once the workbench has dealt with it. */
    async after(change) {
      const { problems } = session.state;
      await change();
      await eventually(() => {
        expect(session.state.problems).not.toBe(problems);
        expect(session.state.isLoading).toBe(false);
      });
      return session.state;
    },
  };
}
