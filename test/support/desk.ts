import { fixture, Project } from "./project.js";

const handlers = `
import { setTimeout as sleep } from "node:timers/promises";
import { type Hooks, ToolError, type Tools } from "../generated/desk/handlers.js";

console.log("the handlers are loaded");
// A pool or a timer of the user's must not keep the server from exiting.
if (/main\\.[jt]s$/.test(process.argv[1] ?? "")) setInterval(() => undefined, 60_000);

export const tools: Tools = {
  async import_notes(input, { store, progress, log }) {
    const notes = [];
    const skipped = [];
    for (const [index, title] of input.titles.entries()) {
      try {
        notes.push(await store.notes.create({ title, secret: "hush" }));
      } catch (error) {
        if (!(error instanceof ToolError)) throw error;
        skipped.push(title);
      }
      progress(index + 1, input.titles.length);
    }
    log.info("Imported", { count: notes.length });
    if (input.finally === "throw") throw new Error("password=swordfish");
    if (input.finally === "refuse") throw new ToolError("conflict", "The import is closed.");
    if (input.finally === "garble") return JSON.parse('{ "notes": 1 }');
    if (input.finally === "hang") {
      await sleep(2000);
      await store.notes.create({ title: "too late" });
    }
    return { notes, skipped };
  },
  async whoami({ write }, { caller, store }) {
    if (write) await Reflect.get(store.notes, "create")({ title: "sneaked in" });
    return caller.client?.name ?? null;
  },
};

export const hooks: Hooks = {
  aroundCall(call, next) {
    if (call.input["title"] === "blocked") throw new ToolError("forbidden", \`\${call.tool} is blocked.\`);
    return next();
  },
  note: {
    beforeCreate: (note) => ({ ...note, title: note.title.trim() }),
    async afterCreate(note, { store }) {
      await store.entries.create({ event: \`created \${note.title}\` });
      if (note.title === "spam") throw new ToolError("invalid_input", "title: no spam.");
    },
    beforeUpdate({ before, changes }) {
      if (before.folder === "locked") throw new ToolError("forbidden", "The note is locked.");
      return changes;
    },
    async afterUpdate({ before, after }, { store }) {
      await store.entries.create({ event: \`\${before.title} became \${after.title}\` });
    },
    async afterDelete(note, { store, caller }) {
      await store.entries.create({ event: \`\${caller.client?.name} deleted \${note.title}\` });
    },
  },
};
`;

export function deskProject(files = {}) {
  return new Project({
    "specs/desk.yaml": fixture("test/fixtures/desk.yaml"),
    "specs/desk.handlers.ts": handlers,
    "specs/rules.md": "# Rules\r\n",
    ...files,
  });
}
