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

test.skipIf(pokeapi.isSkipped)(
  "PokeAPI's list is small, and its tools are found by plain requests",
  async () => {
    const project = new Project();
    const { spec } = await importInto(project, importOpenApi, pokeapi.file);
    const server = await serve(await project.generate(), "s");
    const { tools } = await server.client.listTools();
    expect(encode(JSON.stringify(tools)).length).toBeLessThanOrEqual(400);

    expect(Object.keys(spec.tools)).toHaveLength(100);
    const missed = [];
    for (const [query, path] of requests) {
      const found = (await server.call("find_tools", { query })).tools.map(({ name }) => name);
      const paths = found.slice(0, 3).map((name) => spec.tools[name].http.replace(/\/$/, ""));
      if (!paths.includes(`GET /api/v2/${path}`)) missed.push(`${query}: ${found.join()}`);
    }

    expect(missed.length, missed.join("\n")).toBeLessThanOrEqual(2);
  },
);
