import { Disk } from "../workspace/disk.js";
import type { Project } from "../workspace/project.js";
import { listen } from "./http.js";
import { chosenSpec } from "./render.js";
import type { Target } from "./run.js";
import { Session } from "./session.js";

export interface Workbench {
  readonly url: string;
  readonly session: Session;
  /** Ends the server and removes the copies. */
  readonly close: () => Promise<void>;
}

/** The page is served immediately, and shows the server once it has started. */
export async function openWorkbench(
  project: Project,
  { port, ...caller }: Pick<Target, "role" | "claim"> & { readonly port?: number | undefined },
): Promise<Workbench> {
  const session = new Session({ project, spec: await chosenSpec(project, new Disk()), ...caller });
  const page = await listen(session, port).catch(async (error: unknown) => {
    await session.close();
    throw error;
  });
  return {
    url: page.url,
    session,
    close() {
      page.close();
      return session.close();
    },
  };
}
