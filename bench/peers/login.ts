import { once } from "node:events";
import { createServer } from "node:http";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { parseDocument } from "yaml";
import { builtServer, type Contender, spec, sqliteProject } from "./contenders.js";

const audience = "https://peers.example.com/mcp";

/** The same server with a JWT login and a row rule, and an issuer on loopback that signs its tokens. */
export async function withLogin(): Promise<{
  contender: Contender;
  tokenOf: (caller: number) => Promise<string>;
}> {
  const { publicKey, privateKey } = await generateKeyPair("RS256");
  const keys = JSON.stringify({ keys: [await exportJWK(publicKey)] });
  const server = createServer((_, response) => response.end(keys)).listen(0, "127.0.0.1");
  await once(server, "listening");
  const address = server.address();
  const issuer = `http://127.0.0.1:${typeof address === "object" ? address?.port : 0}`;

  const document = parseDocument(spec);
  document.set("auth", { jwt: { issuer, audience, jwks: `${issuer}/keys` } });
  // The rate limit is still counted, but the default one would refuse most of the calls.
  document.set("limits", { callsPerMinute: 1_000_000 });
  const ownTeam = { can: ["read"], where: { email: { claim: "team" } } };
  document.setIn(["entities", "employee", "access"], { admin: "all", staff: ownTeam });
  for (const entity of ["hotel", "weather"])
    document.setIn(["entities", entity, "access"], { admin: "all", staff: "all" });

  return {
    contender: builtServer(sqliteProject(), String(document), "With them"),
    tokenOf: (caller) =>
      new SignJWT({ roles: ["staff"], team: ["ada@example.com", `caller-${caller}@example.com`] })
        .setProtectedHeader({ alg: "RS256" })
        .setIssuer(issuer)
        .setAudience(audience)
        .setSubject(`caller-${caller}`)
        .setExpirationTime("1h")
        .sign(privateKey),
  };
}
