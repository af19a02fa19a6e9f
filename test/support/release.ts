import { cpSync } from "node:fs";
import { join } from "node:path";
import { extract } from "tar";
import { expect } from "vitest";
import { fixture, repository } from "./project.js";

export const frozen = "test/fixtures/release-0.1";
export const replies = JSON.parse(fixture(`${frozen}/replies.json`));

/** Puts the project that the first release made into a folder. */
export async function copyRelease(folder) {
  cpSync(join(repository, frozen), folder, { recursive: true });
  await extract({ file: join(folder, "generated.tar.gz"), cwd: folder });
}

/** The server behind this client has the release's tools, and gives its replies. */
export async function expectReplies({ client }, { tools, calls }) {
  const listed = (await client.listTools()).tools;
  for (const [tool, names] of Object.entries(tools))
    expect(Object.keys(listed.find((it) => it.name === tool).inputSchema.properties)).toEqual(
      expect.arrayContaining(names),
    );
  for (const { tool, input, ...released } of calls) {
    const reply = await client.callTool({ name: tool, arguments: input });
    const now = reply.isError
      ? { error: reply.content[0].text }
      : { result: reply.structuredContent };
    expect({ tool, input, ...now }).toEqual({ tool, input, ...released });
  }
  await client.close();
}
