import { once } from "node:events";
import { createServer } from "node:http";
import { UnauthorizedError } from "@modelcontextprotocol/sdk/client/auth.js";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StreamableHTTPClientTransport } from "@modelcontextprotocol/sdk/client/streamableHttp.js";
import { exportJWK, generateKeyPair } from "jose";
import { Provider } from "oidc-provider";
import { expect, onTestFinished, test, vi } from "vitest";
import { freePort, hasPrograms, startProxy } from "../operations/cluster.js";
import { Project } from "../support/project.js";
import { listen } from "../support/server.js";

const spec = `mcpgen: 1
name: notes
storage: memory
auth:
  jwt: { issuer: { env: ISSUER }, audience: { env: PUBLIC_URL }, rolesClaim: scope, scopes: [read] }
entities:
  note:
    tools: crud
    fields: { text: string }
    access: { read: { can: [read] }, write: all }
`;

/** The client is sent here with its code. Nothing needs to listen. */
const callback = "http://127.0.0.1/callback";

async function startProvider() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  const { privateKey } = await generateKeyPair("RS256", { extractable: true });
  const provider = new Provider(url, {
    jwks: { keys: [await exportJWK(privateKey)] },
    scopes: ["openid", "read"],
    features: {
      registration: { enabled: true },
      resourceIndicators: {
        getResourceServerInfo: (_, audience) => ({
          audience,
          scope: "read write",
          accessTokenFormat: "jwt",
        }),
      },
    },
  });
  server.on("request", provider.callback());
  return url;
}

/** Fills in the provider's forms for login and consent, and returns the code. */
async function signIn(start) {
  const cookies = new Map();
  let [url, body] = [start, undefined];
  while (!url.href.startsWith(callback)) {
    const response = await fetch(url, {
      redirect: "manual",
      headers: { cookie: [...cookies.values()].join("; ") },
      ...(body && { method: "POST", body }),
    });
    for (const [cookie] of response.headers.getSetCookie().map((it) => it.split(";")))
      cookies.set(cookie.split("=")[0], cookie);
    const page = await response.text();
    const prompt = /name="prompt" value="(\w+)"/.exec(page)?.[1];
    const next = response.headers.get("location");
    if (!prompt && !next) throw new Error(page);
    body = prompt && new URLSearchParams({ prompt, login: "ann", password: "any" });
    url = new URL(next ?? url, url);
  }
  return url.searchParams.get("code") ?? Promise.reject(new Error(url.search));
}

function rememberingClient() {
  const saved = { logins: [] };
  return Object.assign(saved, {
    redirectUrl: callback,
    clientMetadata: { redirect_uris: [callback], token_endpoint_auth_method: "none" },
    clientInformation: () => saved.client,
    saveClientInformation: (it) => (saved.client = it),
    tokens: () => saved.issued,
    saveTokens: (it) => (saved.issued = it),
    codeVerifier: () => saved.verifier,
    saveCodeVerifier: (it) => (saved.verifier = it),
    redirectToAuthorization: (url) => saved.logins.push(url),
  });
}

test.runIf(hasPrograms)(
  "a client discovers, registers, signs in, calls and steps up for a write, through nginx",
  async () => {
    const project = await new Project({ "specs/notes.yaml": spec }).generate();
    const proxyPort = await freePort();
    const url = new URL(`http://127.0.0.1:${proxyPort}/mcp`);
    vi.stubEnv("ISSUER", await startProvider());
    vi.stubEnv("PUBLIC_URL", url.href);
    onTestFinished(() => vi.unstubAllEnvs());
    const { port } = new URL((await listen(project, "notes")).url);
    await startProxy([port, port], proxyPort);

    const authProvider = rememberingClient();
    const client = new Client({ name: "test", version: "1" });
    onTestFinished(() => client.close());
    const first = new StreamableHTTPClientTransport(url, { authProvider });
    await expect(client.connect(first)).rejects.toThrow(UnauthorizedError);
    await first.finishAuth(await signIn(authProvider.logins[0]));
    const transport = new StreamableHTTPClientTransport(url, { authProvider });
    await client.connect(transport);
    const search = async () => (await client.callTool({ name: "search_notes" })).structuredContent;
    expect((await search()).rows).toEqual([]);

    const create = () => client.callTool({ name: "create_note", arguments: { text: "Hello" } });
    await expect(create()).rejects.toThrow(UnauthorizedError);
    await transport.finishAuth(await signIn(authProvider.logins[1]));
    await create();
    expect((await search()).rows).toEqual([[1, "Hello"]]);
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("create_note");
    expect(authProvider.logins.map((it) => it.searchParams.get("scope"))).toEqual([
      "read",
      "read write",
    ]);
  },
);
