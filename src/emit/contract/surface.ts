import type { Context } from "../context.js";
import type { SourceFile } from "../source-file.js";
import { literal } from "../text.js";
import { placeholders } from "./http.js";

/** Starts the server as a host does, once for each client or role. */
export function testSurface({ server }: Context, file: SourceFile): void {
  const [test, expect] = ["test", "expect"].map((name) => file.value("vitest", name));
  const [advertised, committed] = ["advertisedSurface", "committedSurface"].map((name) =>
    file.runtime(name, "testing"),
  );
  const sdks = file.runtime("sdks", "testing");
  const audit = server.audit?.file;
  const env = {
    ...placeholders(server.apis.values()),
    ...(typeof audit === "object" && { [audit.env]: ".data/test-audit.jsonl" }),
  };
  const hasRoles = server.roles.length > 0;
  const given = [
    "sdk",
    "main",
    ...(hasRoles || Object.keys(env).length > 0 ? [literal(env)] : []),
    ...(hasRoles ? ["role"] : []),
  ];
  file.addConstant({ name: "main", value: 'new URL("../main.ts", import.meta.url)' });
  file.addConstant({ name: "surface", value: 'new URL("../surface.json", import.meta.url)' });
  const body = `${expect}(await ${advertised}(${given.join(", ")})).toEqual(${committed}(surface${hasRoles ? ", role" : ""}));`;
  const [cases, title, parameter] = hasRoles
    ? [
        `${literal(server.roles)}.flatMap((role) => ${sdks}.map((sdk) => ({ role, sdk })))`,
        "a $sdk client with the role $role",
        "{ role, sdk }",
      ]
    : [sdks, "a %s client", "sdk"];
  file.add(
    `${test}.for(${cases})("tells ${title} what surface.json says", { timeout: 60_000 }, async (${parameter}) => {\n${body}\n});`,
  );
}
