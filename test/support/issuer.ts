import { randomUUID } from "node:crypto";
import { exportJWK, generateKeyPair, SignJWT } from "jose";
import { upstream } from "./upstream.js";

/** An authorization server's metadata and keys on a loopback port, and the way to sign with the latest. */
export async function issuer(
  audience,
  { path = "/.well-known/openid-configuration", tenant = "", alg = "ES256", ...metadata } = {},
) {
  const keys = [];
  const server = await upstream((response, { url }) => {
    const body = {
      "/": { keys: keys.map(({ jwk }) => jwk) },
      [path]: { issuer: server.url + tenant, jwks_uri: server.url, ...metadata },
    }[url];
    response.writeHead(body ? 200 : 404).end(JSON.stringify(body));
  });
  const rotate = async () => {
    const { publicKey, privateKey } = await generateKeyPair(alg);
    keys.push({ privateKey, jwk: { ...(await exportJWK(publicKey)), kid: randomUUID() } });
  };
  await rotate();
  const sign = (claims, key = keys.at(-1).privateKey) =>
    new SignJWT({
      iss: server.url + tenant,
      aud: audience,
      sub: "someone",
      exp: Math.floor(Date.now() / 1000) + 600,
      ...claims,
    })
      .setProtectedHeader({ alg, kid: keys.at(-1).jwk.kid })
      .sign(key);
  const withdrawOldKeys = () => keys.splice(0, keys.length - 1);
  return {
    ...server,
    rotate,
    withdrawOldKeys,
    sign,
    fail: () => server.server.close().closeAllConnections(),
  };
}
