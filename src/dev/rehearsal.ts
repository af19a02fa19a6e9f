import { mkdtemp } from "node:fs/promises";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { sampleClaims } from "../emit/contract/claims.js";
import { Samples } from "../emit/contract/samples.js";
import type { Server } from "../model/model.js";
import { resolveExamples } from "../model/tools/examples.js";
import { isList, traitsOf } from "../model/tools/kinds.js";
import type { Tool } from "../model/tools/tool.js";
import { withItems } from "../runtime/client/calls.js";
import { messageOf } from "../runtime/common/errors.js";
import { parseYaml } from "../runtime/data/yaml-tree.js";
import { variableFor } from "../runtime/node/flags.js";
import { matchingPart } from "../runtime/testing/expectations.js";
import { shorten } from "../runtime/text/wording.js";
import { isJson, textOf } from "../runtime/values/json.js";
import { Place } from "../spec/place.js";
import { Problems } from "../spec/problems.js";
import { type Build, remove } from "./build.js";
import { Child } from "./child.js";
import type { CleanupGuard } from "./cleanup-guard.js";
import { hooksExitCode } from "./entry.js";
import type { ExampleCandidate, Example, Reply } from "./protocol.js";
import { commandOf } from "./run.js";

const testConditions = "Examples run on the data files' records and without a role";

/**
 * Runs an example in a separate server, as its contract test will. Returns the reason if it would
 * fail. A write that runs the user's code is not repeated, because that code may have side effects.
 */
export async function rehearse(
  build: Build,
  { tool: name, example: written, difference }: ExampleCandidate,
  cleanup: CleanupGuard,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { server } = build.draft;
  const tool = server.tools.find((it) => it.name === name);
  if (!tool) return `The spec no longer has \`${name}\`.`;
  const example = parseAsSpecExample(written, tool);
  if (typeof example === "string") return `The spec would refuse it: ${example}.`;
  const { api, hasHandler, writes } = traitsOf(tool);
  // The contract test mocks the API, and the mock returns what the example expects.
  if (api !== undefined) return undefined;
  const unverified =
    difference &&
    `${testConditions}. This call ${difference}, and to try it there would run your code for a write again.`;
  if (hasHandler && writes) return unverified;

  const scratch = await mkdtemp(join(build.folder, "rehearsal-"));
  const rehearsal = writes ? "write" : "read";
  const command = commandOf(build, { scratch, rehearsal }, claimFlags(tool, server));
  const env = { ...command.env, [variableFor(server.name, "claim")]: "" };
  const child = new Child({ ...command, env }, cleanup, { confirm: async () => true });
  try {
    await child.start(signal);
    const reply = await child.call(name, example.input, signal);
    return matchesExample(example, tool, reply)
      ? undefined
      : `${testConditions}, and there this call gives: ${shorten(reply.text, 300)}`;
  } catch (error) {
    if (child.process.exitCode === hooksExitCode) return unverified;
    return `${testConditions}, and there the server ${child.process.exitReason ?? `failed: ${messageOf(error)}`}.`;
  } finally {
    await child.stop();
    await remove(scratch);
  }
}

/**
 * Parses an example as a spec would, by field type, so `true` may become a string. Returns the
 * error message if it is invalid.
 */
function parseAsSpecExample(example: Example, tool: Tool): Example | string {
  const [spec, problems] = [{ examples: [example] }, new Problems()];
  const text = JSON.stringify(spec);
  const node = parseYaml(text, () => undefined);
  const place = node && new Place({ file: tool.place.source.file, text }, node);
  const [read] = place ? resolveExamples({ ...tool, place }, spec, problems) : [];
  return problems.diagnostics[0]?.message ?? read ?? "it cannot be written as YAML";
}

/** Returns the claims that the tool's contract tests have. */
function claimFlags(tool: Tool, server: Server): string[] {
  const claims = tool.entity ? sampleClaims(tool, new Samples(server, tool.entity)) : {};
  return Object.entries(claims).flatMap(([name, value]) =>
    [value ?? []].flat().map((it) => `--claim=${name}=${textOf(it)}`),
  );
}

function matchesExample(example: Example, tool: Tool, { text, result }: Reply): boolean {
  if ("error" in example) return !result && text.startsWith(`${example.error}: `);
  const given = result && isList(tool) ? withItems(result) : result;
  return isJson(given) && isDeepStrictEqual(matchingPart(given, example.expect), example.expect);
}
