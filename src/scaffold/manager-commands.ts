import { spawnSync } from "node:child_process";
import type { ManagerKind, PackageManager } from "../workspace/package-manager.js";
import { readPackage } from "../workspace/settings.js";

// On Windows, the managers' commands are batch files.
const shell = process.platform === "win32";

/** Where `CI` is set, these two would refuse to change the lockfile. */
const installFlags: Partial<Record<ManagerKind, string[]>> = {
  pnpm: ["--no-frozen-lockfile"],
  yarn: ["--no-immutable"],
};

/** Returns whether the package manager succeeded. It prints to the user's terminal. */
export function install({ kind, name, home }: PackageManager): boolean {
  console.log(`Running ${name} install. A database's driver may take two minutes to compile.`);
  // Under `npx --package`, an npx in some install script would run that package instead of its own.
  const env = { ...process.env, npm_config_package: undefined };
  const args = ["install", ...(installFlags[kind] ?? [])];
  const { status, error } = spawnSync(name, args, { cwd: home, env, stdio: "inherit", shell });
  if (error) console.error(`${name} could not be run: ${error.message}`);
  return status === 0;
}

/** Returns the version that package.json pins, or else the one that is installed, if any. */
export function managerVersion({ name, home }: PackageManager): string | undefined {
  const answer =
    pinnedManager(home) ??
    spawnSync(name, ["--version"], { cwd: home, encoding: "utf8", shell }).stdout;
  return /\d+\.\d+\.\d+/.exec(answer ?? "")?.[0];
}

function pinnedManager(home: string): string | undefined {
  const pinned = readPackage(home)?.["packageManager"];
  return typeof pinned === "string" ? pinned : undefined;
}

const newest: Record<ManagerKind, string> = {
  npm: "latest",
  pnpm: "latest",
  yarn: "4",
  yarnClassic: "1",
};

/** Returns the commands that give a machine with only Node this project's package manager. */
export function managerSetup(manager: PackageManager): string[] {
  if (manager.kind === "npm") return [];
  // Node's images come with a `yarn` that Corepack has to replace.
  const corepack = "npm install --global --force corepack";
  if (pinnedManager(manager.home) !== undefined) return [corepack];
  const version = managerVersion(manager) ?? newest[manager.kind];
  return [corepack, `corepack install --global ${manager.name}@${version}`];
}
