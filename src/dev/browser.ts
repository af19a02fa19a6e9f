import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const openers: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer" };

/**
 * Any user can read a process's command line, so the browser opens a private file that redirects to
 * the URL.
 */
export function openBrowser(url: string, privateFolder: string): void {
  const file = join(privateFolder, "open.html");
  const page = `<!doctype html><meta http-equiv="refresh" content="0; url=${url}"><a href="${url}">Open the workbench</a>`;
  writeFileSync(file, page, { mode: 0o600 });
  spawn(openers[process.platform] ?? "xdg-open", [file], { stdio: "ignore", detached: true })
    // The URL is also printed, which is enough if there is no desktop.
    .on("error", () => undefined)
    .unref();
}
