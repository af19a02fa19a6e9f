import { code } from "../../diagnostics/diagnostic.js";
import type { Entity } from "../../model/model.js";
import { type ByKind, dispatch, type Tool } from "../../model/tools/tool.js";
import { sizeOf } from "../../runtime/tools/cut.js";
import { View } from "../../runtime/tools/view.js";
import type { Problems } from "../../spec/problems.js";
import type { Context } from "../context.js";
import type { SourceFile } from "../source-file.js";
import { literal, stringLiteral } from "../text.js";
import { testCreate } from "./create.js";
import { testDelete } from "./delete.js";
import { testExamples } from "./examples.js";
import { testGet } from "./get.js";
import { hasSamples, Samples } from "./samples.js";
import { testSearch } from "./search.js";
import { Suite } from "./suite.js";
import { testUpdate } from "./update.js";

/** Each writes its tool's tests, and says whether it found a record to run them on. */
const writers: ByKind<[Suite], boolean> = {
  get: testGet,
  search: testSearch,
  create: testCreate,
  update: testUpdate,
  delete: testDelete,
};

/** What a page adds to its one record: the cursor, the total, and the punctuation. */
const pageOverhead = 200;

export function contractTests(context: Context, problems: Problems): SourceFile[] {
  const { entities, tools } = context.server;
  const perEntity = entities.flatMap((entity) => {
    const own = tools.filter((tool) => tool.entity === entity);
    return own.length > 0 && hasSamples(entity.table.fields, problems)
      ? [entityTests(context, entity, own, problems)]
      : [];
  });
  return [surfaceTest(context), ...perEntity];
}

function surfaceTest(context: Context): SourceFile {
  const file = context.file("test/server.test.ts");
  const [test, expect] = ["test", "expect"].map((name) => file.value("vitest", name));
  const [advertised, committed] = ["advertisedSurface", "committedSurface"].map((name) =>
    file.runtime("testing/launch", name),
  );
  file.addConstant({ name: "main", value: 'new URL("../main.ts", import.meta.url)' });
  file.addConstant({
    name: "surface",
    value: `${committed}(new URL("../surface.json", import.meta.url))`,
  });
  const body = `${expect}(await ${advertised}(sdk, main)).toEqual(surface);`;
  const sdks = file.runtime("testing/clients", "sdks");
  file.add(
    `${test}.for(${sdks})("tells a %s client what surface.json says", { timeout: 60_000 }, async (sdk) => {\n${body}\n});`,
  );
  return file;
}

function entityTests(
  context: Context,
  entity: Entity,
  tools: readonly Tool[],
  problems: Problems,
): SourceFile {
  const names = context.symbols.entity(entity);
  const file = context.file(`test/${names.file}.test.ts`);
  const samples = new Samples(entity);
  reportOversize(context, entity, samples, problems);
  const used = new Set<string>();
  const recordType = () =>
    `${file.runtimeType("store/repository", "Given")}<${file.type(context.path("index.js"), names.newRow)}>`;
  const suites = tools.map((tool) => {
    const suite = new Suite(tool, file, samples, used, recordType);
    if (!dispatch(writers, tool, suite)) {
      const message = `no record was found that ${code(tool.name)} could reach`;
      problems.report(
        "needs-example",
        tool.place.at("where"),
        message,
        "check that its conditions can all hold, or give their fields an `example` that meets them",
      );
    }
    testExamples(tool, suite);
    return suite.text();
  });

  for (const { name, original } of samples.all.filter((it) => used.has(it.name))) {
    file.addConstant({ name, type: recordType(), value: literal(original, 1) });
  }
  const application = ["createServer", "openStore"].map((name) =>
    file.value(context.path("index.js"), name),
  );
  const records = `server.store.${names.repository}`;
  const helpers = [
    `const server = new ${file.runtime("testing/test-server", "TestServer")}({ ${application.join(", ")} }, setup);`,
    used.has("stored") && `const stored = async () => (await ${records}.search()).items;`,
    used.has("save") &&
      `const save = async (...records: ${recordType()}[]) => {\nfor (const record of records) await ${records}.create(record);\n};`,
  ];
  const setups = `${file.runtime("testing/test-server", "setups")}(${context.server.storage.types.map(stringLiteral).join(", ")})`;
  const body = [helpers.filter(Boolean).join("\n"), ...suites].join("\n\n");
  file.add(
    `${file.value("vitest", "describe")}.for(${setups})("$sdk client, $storage", (setup) => {\n${body}\n});`,
  );
  return file;
}

/** Samples are about as small as records get, so every real one would be cut as well. */
function reportOversize(
  { server }: Context,
  entity: Entity,
  samples: Samples,
  problems: Problems,
): void {
  const view = new View(entity.table, undefined, false);
  const size =
    Math.max(...samples.all.map(({ values }) => sizeOf(view.show(values)))) + pageOverhead;
  if (size <= server.resultChars) return;
  const message = `even a small ${code(entity.name)} takes about ${size} characters, and a result may have ${server.resultChars}`;
  problems.report("invalid-value", entity.place.key, message, "raise `limits.resultChars`");
}
