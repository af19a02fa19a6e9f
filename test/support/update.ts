import assert from "node:assert/strict";
import { parse } from "yaml";
import { asJson } from "../../src/diagnostics/print.js";
import { importSource } from "../../src/scaffold/import-source.js";
import { writeChanges } from "../../src/scaffold/update/files.js";
import { planUpdate } from "../../src/scaffold/update/plan.js";
import { writeFirstRecord } from "../../src/scaffold/update/record.js";
import { locate } from "../../src/workspace/project.js";
import { sourceOf } from "../fixtures/database/sources.js";
import { Project } from "./project.js";

export const specFile = "specs/s.yaml";
export const recordFile = "specs/s.yaml.imported";

/** A spec that was imported in this process, and can be edited and updated. */
class Imported {
  constructor(project, location) {
    Object.assign(this, { project, location });
  }

  async import(options) {
    const { project, location } = this;
    const destination = { root: project.root, out: project.path("generated"), copiesData: false };
    const imported = await importSource(location, { name: "s", ...options }, destination);
    project.write(Object.fromEntries(imported.files));
    writeFirstRecord(project.root, imported);
    return this;
  }

  get text() {
    return this.project.read(specFile);
  }

  get spec() {
    return parse(this.text, { merge: true });
  }

  edit(old, replacement) {
    this.project.replace(specFile, old, replacement);
  }

  append(text) {
    this.project.write({ [specFile]: this.text + text });
  }

  async attempt(options) {
    const { root } = this.project;
    const planned = await planUpdate(
      this.location,
      { name: "s", ...options },
      locate({ cwd: root }),
    );
    const changes = planned.changes && [...planned.changes, planned.record ?? []].flat();
    if (changes) writeChanges(changes);
    const findings = planned.diagnostics
      .map((it) => asJson(it, root))
      .map(
        ({ line, code, message, hint }) =>
          `${line ?? "-"} ${code}: ${[message, hint].filter(Boolean).join("; ")}`,
      );
    return { changes, findings, notes: planned.notes };
  }

  /** Updates, and checks that a second update changes nothing. */
  async update(options = {}) {
    const first = await this.attempt(options);
    assert.ok(first.changes, first.findings.join("\n"));
    const { changes } = await this.attempt({});
    assert.deepEqual(
      changes?.map(({ after }) => String(after)),
      [],
    );
    return first;
  }

  /** Returns what an update asks the user to decide, and checks that it writes nothing. */
  async refusals(options = {}) {
    const before = this.project.snapshot("specs");
    const { changes, findings } = await this.attempt(options);
    assert.equal(changes, undefined);
    assert.deepEqual(this.project.snapshot("specs"), before);
    return findings;
  }
}

export async function importedDatabase(sql, options = {}, type = "sqlite") {
  const { project, location, schema, run } = await sourceOf(type, sql);
  return Object.assign(await new Imported(project, location).import({ schema, ...options }), {
    run,
  });
}

export async function importedFile(name, content, options = {}) {
  const project = new Project({ [name]: content });
  const imported = await new Imported(project, project.path(name)).import(options);
  return Object.assign(imported, { save: (text) => project.write({ [name]: text }) });
}
