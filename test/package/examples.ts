import { expect } from "vitest";
import { issuer } from "../support/issuer.js";
import { eventually, launch } from "../support/process.js";
import { connect } from "../support/server.js";

/** By template, what its bundle must answer. `start` gives the launch with these flags. */
export const expectAnswers = {
  async hr(start) {
    const first = await connect("2.x", { launch: start() });
    await first.call("create_employee", { name: "Ada", remark: "New" });
    const second = await connect("1.x", { launch: start() });
    expect(await second.all("search_employees", { query: "ada" })).toMatchObject([
      { id: 4, remark: "New" },
    ]);
  },

  async booking(start) {
    const booking = await connect("2.x", { launch: start() });
    const stay = { room_id: 1, guest: "Guest D", people: 1, check_out: "2026-07-06" };
    expect(await booking.failure("book_room", { ...stay, check_in: "2026-07-03" })).toMatch(
      /^conflict: /,
    );
    expect(await booking.call("book_room", { ...stay, check_in: "2026-07-04" })).toMatchObject({
      status: "draft",
    });
  },

  async seo(start) {
    const seo = await connect("1.x", { launch: start() });
    const input = { domain: "mysite.com", keywords: ["купить плед"] };
    expect(await seo.call("get_keyword_rankings", input)).toMatchObject({
      rankings: [{ position: 7 }],
    });
  },

  async helpdesk(start) {
    const tickets = async (caller) => (await caller.all("search_tickets")).map(({ id }) => id);
    const local = start("--role", "agent", "--claim", "team=1");
    expect(await tickets(await connect("2.x", { launch: local }))).toEqual([3, 2, 1]);

    const [audience, key] = ["https://desk.example.com/mcp", "k".repeat(64)];
    const provider = await issuer(audience);
    const env = {
      HELPDESK_ADMIN_KEY: key,
      HELPDESK_ISSUER: provider.url,
      HELPDESK_JWKS_URL: provider.url,
      HELPDESK_URL: audience,
    };
    const server = launch(start("--http", "0"), { env });
    await eventually(() => expect(server.stderr).toMatch(/"Listening".*\n/));
    const { url } = JSON.parse(/.*"Listening".*/.exec(server.stderr)[0]);
    const as = (token) => connect("2.x", { url, headers: { authorization: `Bearer ${token}` } });
    const claims = { roles: ["agent"], team: 2 };
    expect(await tickets(await as(await provider.sign(claims)))).toEqual([6, 5, 4]);
    expect(await tickets(await as(key))).toHaveLength(6);
    const headers = { authorization: `Bearer ${await provider.sign({ ...claims, exp: 1 })}` };
    expect(await fetch(url, { method: "POST", headers })).toMatchObject({ status: 401 });
  },
};
