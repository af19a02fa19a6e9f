import { execFileSync } from "node:child_process";
import { mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { onTestFinished } from "vitest";
import { launch } from "./process.js";
import { cli, repository, temporaryFolder } from "./project.js";

function script(file, body) {
  writeFileSync(file, `#!/bin/sh\n${body}\n`, { mode: 0o755 });
}

/** A `node_modules` of links to this repository's packages, with the built mcpgen among them. */
function borrowedPackages() {
  const [own, borrowed] = [join(repository, "node_modules"), temporaryFolder()];
  mkdirSync(join(borrowed, ".bin"));
  const names = [
    ...readdirSync(own).filter((name) => !name.startsWith(".")),
    ...readdirSync(join(own, ".bin")).map((name) => `.bin/${name}`),
  ];
  for (const name of names) symlinkSync(join(own, name), join(borrowed, name));
  script(join(borrowed, ".bin/mcpgen"), `exec node '${cli}' "$@"`);
  return borrowed;
}

/**
 * A new user's shell, in an empty folder and with an empty home. `mcpgen` is installed. `npm install`
 * links this repository's packages, and nothing reaches a registry: the package test does that.
 */
export class Shell {
  cwd = temporaryFolder();
  home = temporaryFolder();

  constructor() {
    const packages = borrowedPackages();
    const npm = execFileSync("sh", ["-c", "command -v npm"], { encoding: "utf8" }).trim();
    symlinkSync(join(packages, ".bin/mcpgen"), join(this.home, "mcpgen"));
    script(
      join(this.home, "npm"),
      `if [ "$*" = install ]; then cp -RP '${packages}/.' node_modules; else exec '${npm}' "$@"; fi`,
    );
    writeFileSync(
      join(this.home, ".gitconfig"),
      "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n",
    );
    const path = process.env.PATH.split(delimiter).filter((it) => !it.includes("node_modules"));
    this.env = {
      PATH: [this.home, ...path].join(delimiter),
      HOME: this.home,
      NO_COLOR: "1",
      npm_config_offline: "true",
      npm_config_update_notifier: "false",
    };
  }

  /** Starts a line. All of its processes end with the test. */
  start(line) {
    const command = { command: "bash", args: ["-eo", "pipefail", "-c", line] };
    const running = launch(command, { cwd: this.cwd, env: this.env, detached: true });
    const { child, exit } = running;
    const stop = (signal) => {
      // The shell leads a group of its own, which holds all that the line started.
      if (child.exitCode === null && child.signalCode === null)
        process.kill(-Number(child.pid), signal);
      return exit;
    };
    onTestFinished(() => stop("SIGKILL"));
    return Object.assign(running, { interrupt: () => stop("SIGINT") });
  }

  /** Runs a line to its end. A `cd` in it lasts. */
  async run(line, input) {
    const note = join(this.home, "cwd");
    const running = this.start(`trap 'printf %s "$PWD" > "${note}"' EXIT\n${line}`);
    running.child.stdin.end(input);
    const status = await running.exit;
    this.cwd = readFileSync(note, "utf8");
    return { status, output: running.stdout + running.stderr };
  }

  path(name) {
    return join(this.cwd, name);
  }

  read(name) {
    return readFileSync(this.path(name), "utf8");
  }

  write(name, text) {
    writeFileSync(this.path(name), text);
  }
}
