import { expect, test } from "vitest";
import { listedTools } from "../../src/hosts/export/tools.js";
import { designed } from "../support/compile.js";
import { examples, fixture } from "../support/project.js";
import { start } from "../support/server.js";

const flags = ["--storage", "memory", "--role", "agent", "--claim", "team=1,sub=agent-1"];

test("an agent works on their team's tickets alone, and is exported the tools that they are listed", async () => {
  const agent = await start(examples, "helpdesk", { flags, stderr: "ignore" });
  const counts = () => agent.all("aggregate_tickets", { group_by: ["status"] });
  expect(await counts()).toEqual(
    ["closed", "open", "waiting"].map((status) => ({ status, count: 1 })),
  );
  expect(await agent.call("create_comment", { ticket_id: 1, body: "Refunded." })).toMatchObject({
    author: "agent-1",
  });
  expect(await agent.call("close_ticket", { ticket_id: 1 })).toMatchObject({ status: "closed" });
  expect(await agent.failure("close_ticket", { ticket_id: 4 })).toMatch(/^not_found: /);
  expect(await agent.refused("create_tag", { ticket_id: 4, name: "printer" })).toEqual([
    "ticket_id",
  ]);
  expect(await counts()).toEqual([
    { status: "closed", count: 2 },
    { status: "waiting", count: 1 },
  ]);

  const { surface } = designed(fixture("specs/helpdesk.yaml").replace(/.*data: data.*\n/g, ""));
  expect(listedTools(surface, "agent")).toEqual((await agent.client.listTools()).tools);
  expect(() => listedTools(surface, "agnet")).toThrow("the spec has no role `agnet`");
});
