import { defineConfig } from "vitest/config";
import { sharedRuntime } from "./test/support/shared-runtime.js";

const minutes = (count: number) => count * 60_000;

export default defineConfig({
  plugins: [sharedRuntime],
  test: {
    globalSetup: "test/support/build.ts",
    // Most tests wait for child processes, so no core needs to be kept free.
    maxWorkers: "100%",
    testTimeout: minutes(2),
    hookTimeout: minutes(2),
    projects: [
      {
        extends: true,
        test: {
          name: "unit",
          include: ["test/**/*.test.ts"],
          exclude: ["test/package/**", "test/conformance/**", "**/*.slow.test.ts"],
        },
      },
      {
        extends: true,
        test: { name: "slow", include: ["test/**/*.slow.test.ts"], testTimeout: minutes(10) },
      },
      { extends: true, test: { name: "conformance", include: ["test/conformance/*.test.ts"] } },
      { extends: true, test: { name: "generated", include: ["generated/*/test/*.test.ts"] } },
      {
        test: {
          name: "package",
          include: ["test/package/*.test.ts"],
          testTimeout: minutes(15),
          hookTimeout: minutes(15),
        },
      },
    ],
  },
});
