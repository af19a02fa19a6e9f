import { readFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { mcpgen, temporaryProject, toolboxProgram, transpile } from "../support/project.js";

export interface Contender {
  readonly name: string;
  readonly stdio: readonly string[];
  readonly http: (port: number) => readonly string[];
  /** What it calls an employee's id. */
  readonly key: string;
}

const read = (path: string) => readFileSync(path, "utf8");

/** All serve one SQLite file, in one folder. */
export async function prepare(): Promise<{ cwd: string; contenders: Contender[] }> {
  const cwd = temporaryProject({
    "peers.yaml": read("test/fixtures/peers/mcpgen.yaml"),
    "toolbox.yaml": read("bench/peers/toolbox.yaml"),
  });
  new Sqlite(join(cwd, "work.db")).exec(read("test/fixtures/peers/seed.sql")).close();
  mcpgen(cwd, "generate", "peers.yaml");
  mcpgen(cwd, "build", "peers.yaml");
  const built = [process.execPath, "dist/peers.mjs"];
  const toolbox = [
    toolboxProgram(),
    "--config",
    "toolbox.yaml",
    "--disable-version-check",
    "--disable-reload",
  ];
  const inNode = async (name: string, file: string): Promise<Contender> => {
    const stdio = [
      process.execPath,
      await transpile(`bench/peers/${file}.ts`, join(cwd, `${file}.mjs`)),
    ];
    return { name, stdio, http: (port) => [...stdio, String(port)], key: "id" };
  };
  return {
    cwd,
    contenders: [
      {
        name: "mcpgen",
        stdio: built,
        http: (port) => [...built, "--http", String(port)],
        key: "employee_id",
      },
      {
        name: "Toolbox",
        stdio: [...toolbox, "--stdio"],
        http: (port) => [...toolbox, "-a", "127.0.0.1", "-p", String(port)],
        key: "id",
      },
      await inNode("Plain SDK", "plain"),
      await inNode("Floor", "floor"),
    ],
  };
}
