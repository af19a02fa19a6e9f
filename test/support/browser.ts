import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const folders = (process.env.PATH ?? "").split(delimiter);
const executablePath =
  process.env.CHROMIUM ||
  ["chromium", "chromium-browser", "google-chrome"]
    .flatMap((name) => folders.map((folder) => join(folder, name)))
    .find((file) => existsSync(file));

/** CI installs a browser, so there its absence is a failure and not a skip. */
export const lacksBrowser = executablePath === undefined && !process.env.CI;

export function launchBrowser() {
  if (executablePath === undefined)
    throw new Error("There is no Chromium on the PATH. Install it, or name it in CHROMIUM.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
