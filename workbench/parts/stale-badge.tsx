import { createContext } from "preact";
import { useContext } from "preact/hooks";

/** The start of the server that answers now. Undefined while none does. */
export const LiveRun = createContext<number | undefined>(undefined);

/** Marks what an earlier start of the server gave. */
export function StaleBadge({ run }: { run: number }) {
  const live = useContext(LiveRun);
  if (run === live) return null;
  return (
    <span class="badge warn">
      old: {live === undefined ? "its server has stopped" : "before the reload"}
    </span>
  );
}
