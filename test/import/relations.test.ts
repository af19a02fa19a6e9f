import { expect, test } from "vitest";
import { parse } from "yaml";
import { sourceOf } from "../fixtures/database/sources.js";

const films = `
  create table actor (id integer primary key, first_name text not null, last_name text not null,
    agent_id integer references actor);
  create table language (id integer primary key, name varchar(20) not null);
  create table film (id integer primary key, title varchar(80) not null, rentals integer, released date,
    language_id integer not null references language, original_language_id integer references language);
  create table film_actor (film_id integer references film, actor_id integer references actor,
    last_update datetime, primary key (film_id, actor_id));
  create table store (id integer primary key, name varchar(20) not null);
  create table stock (film_id integer references film, store_id integer references store,
    copies integer not null, primary key (film_id, store_id));
  create table rental (id integer primary key, film_id integer not null references film, days integer not null);
  create table film_note (id integer primary key, film_id integer not null references film, stars integer);
  insert into actor values (1, 'Ian', 'Holm', null), (2, 'John', 'Hurt', 1);
  insert into language values (1, 'English');
  insert into film values (1, 'Alien', 3, '1979-05-25', 1, null), (2, 'Brazil', 1, '1985-02-20', 1, 1);
  insert into film_actor values (1, 1, null), (1, 2, null), (2, 1, null);
  insert into film_note values (1, 1, 5);`;

async function imported(tools, script = films) {
  const source = await sourceOf("sqlite", script);
  await source.import({ tools });
  return { source, ...parse(source.project.read("specs/s.yaml")) };
}

test.for(["typed", "query"])(
  "each reference gets a relation with a free name: %s",
  async (tools) => {
    const { entities } = await imported(tools);
    expect(entities.film.relations).toEqual({
      actors: { from: "film_actor.film_id", through: "actor_id" },
      film_notes: "film_note.film_id",
      rentals_2: "rental.film_id",
      stocks: "stock.film_id",
      stores: { from: "stock.film_id", through: "store_id" },
    });
    expect(entities.actor.relations).toEqual({
      actors_by_agent: "actor.agent_id",
      films: { from: "film_actor.actor_id", through: "film_id" },
    });
    expect(entities.language.relations).toEqual({
      films_by_language: "film.language_id",
      films_by_original_language: "film.original_language_id",
    });
  },
);

test("typed tools show names beside ids, and a record's parts and links", async () => {
  const client = await (await imported("typed")).source.serve();
  expect(await client.call("get_film", { film_id: 1 })).toEqual({
    id: 1,
    title: "Alien",
    rentals: 3,
    released: "1979-05-25",
    language_id: 1,
    "language.name": "English",
    actors: {
      columns: ["id", "first_name", "last_name"],
      rows: [
        [1, "Ian", "Holm"],
        [2, "John", "Hurt"],
      ],
      total: 2,
    },
    film_notes: { columns: ["id", "stars"], rows: [[1, 5]], total: 1 },
  });
  const { items } = await client.page("search_films", { actors_last_name: "Hurt" });
  expect(items).toMatchObject([{ title: "Alien", "language.name": "English" }]);
});

test("a column of a wide table that can be grouped by can also be filtered", async () => {
  const names = (prefix) => Array.from({ length: 14 }, (_, at) => `${prefix}_${at}`);
  const columns = [
    ...names("amount").map((it) => `${it} real`),
    ...names("kind").map((it) => `${it} varchar(9)`),
    ...names("flag").map((it) => `${it} boolean`),
  ];
  const { tools } = await imported(
    "typed",
    `create table sale (id integer primary key, ${columns.join()})`,
  );
  const { groupBy, filters } = tools.aggregate_sales;
  expect(groupBy.length).toBeGreaterThan(4);
  expect(Array.isArray(filters) ? filters : Object.keys(filters)).toEqual(
    expect.arrayContaining(groupBy),
  );
});
