import { cpSync, existsSync, rmSync, symlinkSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { create } from "tar";
import { expect, inject } from "vitest";
import { fixture, repository, run, temporaryFolder } from "../support/project.js";
import { upstream } from "../support/upstream.js";

// npm's own variables would point the inner commands at this repository.
const withoutNpm = Object.fromEntries(
  Object.keys(process.env)
    .filter((name) =>
      /^npm_(package|lifecycle|execpath|config_(user_agent|(local|global)_prefix))/.test(name),
    )
    .map((name) => [name, undefined]),
);

const cache = inject("packageCache");

/** The path of that major version of Node: the one in `NODE_<major>`, or the running one. */
export function nodeOf(major) {
  const isRunning = Number.parseInt(process.versions.node) === major;
  return process.env[`NODE_${major}`] ?? (isRunning ? process.execPath : undefined);
}

/** A user's shell, with that Node and its npm, and with global packages of its own. */
export async function machineWith(node) {
  const prefix = temporaryFolder();
  const home = dirname(dirname(node));
  // `npm run` puts this repository's programs on the path.
  const path = process.env.PATH.split(delimiter).filter((it) => !it.includes("node_modules"));
  const env = {
    ...withoutNpm,
    PATH: [join(prefix, "bin"), dirname(node), ...path].join(delimiter),
    npm_config_prefix: prefix,
    npm_config_cache: cache,
    // All that the cache holds came from the registry in this run, so there is no need to ask again.
    npm_config_prefer_offline: "true",
    // pnpm, Yarn and Corepack keep their caches in these.
    XDG_CACHE_HOME: cache,
    XDG_DATA_HOME: cache,
    YARN_GLOBAL_FOLDER: join(cache, "yarn"),
    COREPACK_ENABLE_DOWNLOAD_PROMPT: "0",
    NEXT_TELEMETRY_DISABLED: "1",
    npm_config_better_sqlite3_binary_host: (await driverReleases()).url,
    // Where the driver is compiled after all, optimizing it would take most of the test's time.
    CFLAGS: "-O0",
    CXXFLAGS: "-O0",
    ...(existsSync(join(home, "include/node")) && { npm_config_nodedir: home }),
  };
  const attempt = (cwd, line, more) =>
    run("bash", ["-ec", line], { cwd, env: { ...env, ...more } });
  const succeed = async (cwd, line, more) => {
    const { status, stdout, output } = await attempt(cwd, line, more);
    expect(status, `${line}\n${output}`).toBe(0);
    return stdout;
  };
  return { node, attempt, succeed };
}

/**
 * better-sqlite3 12 downloads its binary, and compiles for minutes where it cannot. This offers it the
 * one that this repository has, for the same version and Node only. For any other it does compile.
 */
function driverReleases() {
  const driver = "node_modules/better-sqlite3";
  const { version } = JSON.parse(fixture(`${driver}/package.json`));
  const name = `better-sqlite3-v${version}-node-v${process.versions.modules}-`;
  return upstream((response, { url }) =>
    url.includes(name)
      ? create({ cwd: join(repository, driver), gzip: true }, [
          "build/Release/better_sqlite3.node",
        ]).pipe(response)
      : response.writeHead(404).end(),
  );
}

/** A git repository with the working tree as its one commit, as it is after a clone and `npm ci`. */
export async function cloneOfWorkingTree() {
  const clone = temporaryFolder();
  const git = async (cwd, ...args) => {
    const result = await run("git", args, { cwd });
    expect(result).toMatchObject({ status: 0 });
    return result.stdout;
  };
  const files = await git(repository, "ls-files", "-z", "-co", "--exclude-standard");
  for (const name of files.split("\0").filter((it) => it && existsSync(join(repository, it))))
    cpSync(join(repository, name), join(clone, name));
  await git(clone, "init");
  await git(clone, "add", ".");
  await git(clone, "-c", "user.name=Test", "-c", "user.email=test@example.com", "commit", "-qmAll");
  symlinkSync(join(repository, "node_modules"), join(clone, "node_modules"));
  return clone;
}

/** Commits a project, and returns a clone of it. The project itself is removed. */
export async function freshClone({ succeed }, project) {
  const clone = join(temporaryFolder(), "app");
  const commit = "git -c user.name=Test -c user.email=test@example.com commit -qm All";
  await succeed(project, `git init -q && git add . && ${commit} && git clone -q . '${clone}'`);
  rmSync(project, { recursive: true });
  return clone;
}
