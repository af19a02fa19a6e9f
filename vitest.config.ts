import { availableParallelism } from "node:os";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

// With this set, every child process would read the certificates, which triples Node's start-up time.
const env = { NODE_EXTRA_CA_CERTS: "" };

const entries = fileURLToPath(new URL("src/runtime/entries/", import.meta.url));
const minutes = (count: number) => count * 60_000;

export default defineConfig({
  // Generated code that a test imports runs on the runtime's source, which the test can then spy on.
  // A server in a process of its own runs on the built package.
  resolve: {
    alias: [
      { find: /^mcpgen-runtime$/, replacement: `${entries}index.ts` },
      { find: /^mcpgen-runtime\/(\w+)$/, replacement: `${entries}$1.ts` },
    ],
  },
  test: {
    globalSetup: "test/support/build.ts",
    env,
    setupFiles: "test/support/setup.ts",
    // Many tests wait for a timer or a child process, so one more worker keeps the cores busy.
    maxWorkers: availableParallelism() + 1,
    testTimeout: minutes(2),
    hookTimeout: minutes(2),
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          // The generator, the runtime and the SDKs load once for each worker, and not for each file.
          isolate: false,
          globalSetup: "test/support/local-postgres.ts",
          include: ["test/**/*.test.ts"],
          exclude: ["test/package/**", "test/conformance/**", "**/*.slow.test.ts"],
        },
      },
      {
        extends: true,
        test: {
          name: "slow",
          include: ["test/**/*.slow.test.ts"],
          testTimeout: minutes(10),
          hookTimeout: minutes(10),
        },
      },
      { extends: true, test: { name: "conformance", include: ["test/conformance/*.test.ts"] } },
      {
        extends: true,
        test: { name: "generated", isolate: false, include: ["generated/*/test/*.test.ts"] },
      },
      {
        test: {
          name: "package",
          env: {
            // These tests need the certificates to reach the registry.
            NODE_EXTRA_CA_CERTS: process.env["NODE_EXTRA_CA_CERTS"] ?? "",
            // A new project's own tests must pass without a server.
            MCP_TEST_POSTGRES_URL: "",
          },
          globalSetup: "test/package/cache.ts",
          setupFiles: "test/support/setup.ts",
          include: ["test/package/*.test.ts"],
          testTimeout: minutes(15),
          hookTimeout: minutes(15),
        },
      },
    ],
  },
});
