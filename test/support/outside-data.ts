import { existsSync } from "node:fs";
import { join } from "node:path";
import { repository } from "./project.js";

/** A public data set, which lies beside the checkout and not in it. */
export function outsideData(path) {
  const file = join(repository, "../shared/data", path);
  // CI has the data, so there a missing file must fail the test instead of skipping it.
  return { file, isSkipped: !existsSync(file) && !process.env.CI };
}
