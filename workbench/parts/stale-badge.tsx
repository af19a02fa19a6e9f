import { createContext } from "preact";
import { useContext } from "preact/hooks";

/** The number of the current server run. Undefined while no server is running. */
export const LiveRun = createContext<number | undefined>(undefined);

/** Marks a result that came from an earlier server run. */
export function StaleBadge({ run }: { run: number }) {
  const live = useContext(LiveRun);
  if (run === live) return null;
  return (
    <span class="badge warn">
      old: {live === undefined ? "its server has stopped" : "before the reload"}
    </span>
  );
}
