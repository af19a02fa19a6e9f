import type { Context } from "../context.js";
import type { SourceFile } from "../source-file.js";
import { literal, stringLiteral } from "../text.js";
import { placeholderEnv } from "./http.js";

/** Starts the server as a host does, once for each client. The access tests cover the other roles. */
export function testSurface({ server }: Context, file: SourceFile): void {
  const [test, expect] = ["test", "expect"].map((name) => file.value("vitest", name));
  const [advertised, committed] = ["advertisedSurface", "committedSurface"].map((name) =>
    file.runtime(name, "testing"),
  );
  const sdks = file.runtime("sdks", "testing");
  const audit = server.audit?.file;
  const env = {
    ...placeholderEnv(server.apis.values()),
    ...(typeof audit === "object" && { [audit.env]: ".data/test-audit.jsonl" }),
  };
  const role = server.roles.slice(0, 1).map(stringLiteral);
  const hasOptions = role.length > 0 || Object.keys(env).length > 0;
  const given = ["sdk", "main", ...(hasOptions ? [literal(env)] : []), ...role];
  file.addConstant({ name: "main", value: 'new URL("../main.ts", import.meta.url)' });
  addSurfaceUrl(file);
  const body = `${expect}(await ${advertised}(${given.join(", ")})).toEqual(${committed}(${["surface", ...role].join(", ")}));`;
  file.add(
    `${test}.for(${sdks})("matches surface.json on a %s client", { timeout: 60_000 }, async (sdk) => {\n${body}\n});`,
  );
}

export function addSurfaceUrl(file: SourceFile): void {
  file.addConstant({ name: "surface", value: 'new URL("../surface.json", import.meta.url)' });
}
