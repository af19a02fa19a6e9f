import type { Engine } from "../database/engine.js";
import { allEngines } from "./index.js";

export const urlEngines = allEngines.flatMap((engine) =>
  engine.location.key === "url" ? [{ engine, schemes: engine.location.schemes }] : [],
);

/** Returns the engine that accepts this URL's scheme. */
export function engineOfUrl(url: string): Engine | undefined {
  const start = url.toLowerCase();
  return urlEngines.find(({ schemes }) => schemes.some((it) => start.startsWith(`${it}://`)))
    ?.engine;
}
