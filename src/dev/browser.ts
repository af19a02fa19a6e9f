import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";

const openers: Partial<Record<NodeJS.Platform, string>> = { darwin: "open", win32: "explorer" };

/** Every user can read a command line, so the browser is given a private file that leads to the address. */
export function openBrowser(url: string, privateFolder: string): void {
  const file = join(privateFolder, "open.html");
  const page = `<!doctype html><meta http-equiv="refresh" content="0; url=${url}"><a href="${url}">Open the workbench</a>`;
  writeFileSync(file, page, { mode: 0o600 });
  spawn(openers[process.platform] ?? "xdg-open", [file], { stdio: "ignore", detached: true })
    // The address is printed, which is enough where there is no desktop.
    .on("error", () => undefined)
    .unref();
}
