import { encode } from "gpt-tokenizer/encoding/o200k_base";
import { expect, test } from "vitest";
import { importOpenApi } from "../../src/import/openapi/openapi.js";
import { importInto } from "../support/import.js";
import { outsideData } from "../support/outside-data.js";
import { Project } from "../support/project.js";
import { serve } from "../support/server.js";

const pokeapi = outsideData("openapi/pokeapi.yaml");

/** Model-labelled: each request with the path of the operation that answers it. */
const requests = [
  ["How tall and heavy is the Pokémon Pikachu?", "pokemon/{id}"],
  ["list all the berries", "berry"],
  ["what does the ability Overgrow do", "ability/{id}"],
  ["show the evolution chain for Eevee", "evolution-chain/{id}"],
  ["where can I encounter Snorlax in the wild", "pokemon/{pokemon_id}/encounters"],
  ["power and accuracy of the move Thunderbolt", "move/{id}"],
  ["which types is fire super effective against", "type/{id}"],
  ["how much does the Master Ball item cost", "item/{id}"],
  ["what regions exist", "region"],
  ["which stat does the adamant nature raise", "nature/{id}"],
  ["capture rate of a legendary species", "pokemon-species/{id}"],
  ["which Pokémon are in the monster egg group", "egg-group/{id}"],
  ["what move does TM 24 teach", "machine/{id}"],
  ["get the Kanto pokedex entries", "pokedex/{id}"],
  ["all game versions", "version"],
  ["berries that taste spicy", "berry-flavor/{id}"],
  ["how much experience is needed for each level", "growth-rate/{id}"],
  ["pokemon that live in the cave habitat", "pokemon-habitat/{id}"],
  ["which languages are supported", "language"],
  ["what was introduced in the third generation", "generation/{id}"],
];

/** Model-labelled too, by one that had seen neither the ranking nor the requests above. */
const furtherRequests = [
  ["how heavy is Snorlax", "pokemon/{id}"],
  ["what does the ability Levitate do", "ability/{id}"],
  ["which types is fire weak against", "type/{id}"],
  ["power and accuracy of thunderbolt", "move/{id}"],
  ["where can I catch a Pikachu in the wild", "pokemon/{pokemon_id}/encounters"],
  ["what does Eevee evolve into", "evolution-chain/{id}"],
  ["show all the natures", "nature"],
  ["which stat does the adamant nature raise", "nature/{id}"],
  ["how long does a cheri berry take to grow", "berry/{id}"],
  ["what regions are there", "region"],
  ["how much does a potion item cost", "item/{id}"],
  ["is Mewtwo legendary", "pokemon-species/{id}"],
  ["which move does TM 24 teach", "machine/{id}"],
  ["pokemon that live in the cave habitat", "pokemon-habitat/{id}"],
  ["which pokemon can breed in the monster egg group", "egg-group/{id}"],
  ["names of all the games", "version"],
  ["experience needed for each level at the slow growth rate", "growth-rate/{id}"],
  ["entries of the Kanto pokedex", "pokedex/{id}"],
  ["what languages are supported", "language"],
  ["when was the API last deployed", "meta"],
];

test.skipIf(pokeapi.isSkipped)(
  "PokeAPI's list is small, and its tools are found by plain requests",
  async () => {
    const project = new Project();
    const { spec } = await importInto(project, importOpenApi, pokeapi.file);
    const server = await serve(await project.generate(), "s");
    const { tools } = await server.client.listTools();
    expect(encode(JSON.stringify(tools)).length).toBeLessThanOrEqual(400);

    expect(Object.keys(spec.tools)).toHaveLength(100);
    for (const set of [requests, furtherRequests]) {
      const missed = [];
      for (const [query, path] of set) {
        const found = (await server.call("find_tools", { query })).tools.map(({ name }) => name);
        const paths = found.slice(0, 3).map((name) => spec.tools[name].http.replace(/\/$/, ""));
        if (!paths.includes(`GET /api/v2/${path}`)) missed.push(`${query}: ${found.join()}`);
      }

      // Two may be missed; a failure shows them all.
      expect(missed.length > 2 ? missed : []).toEqual([]);
    }
  },
);

test("a verb of two words finds the tool that has it as one", async () => {
  const paths = Object.fromEntries(
    ["loginUser", "logoutUser", "getLog"].map((operationId) => [
      `/${operationId}`,
      { post: { operationId } },
    ]),
  );
  const project = new Project({
    "api.json": JSON.stringify({
      openapi: "3.1.0",
      servers: [{ url: "https://api.example" }],
      paths,
    }),
  });
  const { yaml } = await importInto(project, importOpenApi, "api.json", { write: true });
  project.write({ "specs/s.yaml": `${yaml}discovery: on_demand\n` });
  const server = await serve(await project.generate(), "s");
  const first = async (query) => (await server.call("find_tools", { query })).tools[0].name;
  expect([await first("sign in"), await first("Log out")]).toEqual(["login_user", "logout_user"]);
});
