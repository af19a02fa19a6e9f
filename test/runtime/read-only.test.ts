import { expect, test } from "vitest";
import { readOnly } from "../../src/runtime/store/read-only.js";

class Items {
  #names = ["a"];
  table = "items";
  lookUp() {
    return this.#names;
  }
}

test.for(["get", "search", "iterate", "distinct", "aggregate", "query"])(
  "%s reads, and may call the repository's other methods",
  async (method) => {
    const items = Object.assign(new Items(), {
      async [method]() {
        return this.lookUp();
      },
    });
    expect(await readOnly({ items }).items[method]()).toEqual(["a"]);
  },
);

test.for(["create", "update", "delete", "execute", "upsert"])("%s is refused", async (method) => {
  const calls = [];
  const write = async () => calls.push(method);
  const store = readOnly({ items: { [method]: write }, [method]: write });
  await expect(store.items[method]()).rejects.toMatchObject({ code: "forbidden" });
  await expect(store[method]()).rejects.toMatchObject({ code: "forbidden" });
  expect(calls).toEqual([]);
});

test("a repository can still be awaited and inspected", async () => {
  const items = await Promise.resolve(readOnly({ items: new Items() }).items);
  expect([items.constructor, items.table]).toEqual([Items, "items"]);
});
