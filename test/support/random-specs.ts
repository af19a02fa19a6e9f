import { snakeCase } from "change-case";
import fc from "fast-check";

const awkwardWords = [
  ..."class order from default new delete function import await enum this null type interface".split(
    " ",
  ),
  ..."client schema error store server index main input test json tool table record date promise".split(
    " ",
  ),
  ..."select where group value key title required properties items length then hint rows total".split(
    " ",
  ),
  ..."query sort limit cursor fields clear con aux first save describe given definitions".split(
    " ",
  ),
  ..."userID HTTPServer a1 x_y_z Z rowid".split(" "),
];

const awkwardText = fc
  .array(
    fc.oneof(
      fc.constantFrom(
        "*/",
        "/*",
        "`",
        "${x}",
        "{{x}}",
        "|",
        "\n",
        "\\",
        '"',
        "'",
        "\u2028",
        "\u202e",
        "-->",
        "@ts-ignore",
        "%s",
        "$ref",
        "?",
        "Зарплата",
        "駅前",
        "😀",
        " ",
        ".",
        "__proto__",
        '\nimport "x";\n',
      ),
      fc.string({ unit: "grapheme-ascii", minLength: 1, maxLength: 5 }),
    ),
    { minLength: 1, maxLength: 4 },
  )
  .map((parts) => `x${parts.join("")}x`);

const sometimes = (arbitrary) => fc.option(arbitrary, { nil: undefined, freq: 2 });
const rarely = (arbitrary) =>
  fc.oneof({ weight: 5, arbitrary: fc.constant(undefined) }, { weight: 1, arbitrary });

const scalar = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({
      type: fc.constantFrom(
        "string",
        "text",
        "email",
        "url",
        "uuid",
        "integer",
        "number",
        "boolean",
        "bigint",
        "decimal",
        "date",
        "datetime",
        "json",
        "bytes",
      ),
    }),
  },
  fc.record({ type: fc.constant("string"), default: awkwardText }),
  fc.record({
    type: fc.constantFrom("string", "text"),
    minLength: sometimes(fc.nat(3)),
    maxLength: sometimes(fc.integer({ min: 3, max: 40 })),
  }),
  fc.record({
    type: fc.constant("string"),
    pattern: fc.constantFrom("^[a-f]{2}\\d+$", "^\\p{Lu}[а-я]+$", "/", "^(yes|no)$"),
  }),
  fc.record({
    type: fc.constantFrom("integer", "number", "bigint", "decimal"),
    minimum: sometimes(fc.integer({ min: -9, max: 2 })),
    maximum: sometimes(fc.integer({ min: 2, max: 99 })),
  }),
  fc.record({ type: fc.constant("decimal"), scale: fc.nat(4) }),
  fc.record({ type: fc.constant("datetime"), zone: fc.constant(false) }),
  fc.record({
    type: fc.constant("json"),
    default: fc.constantFrom({ $ref: "./nowhere.json" }, { tsType: "}" }, [1, null]),
  }),
  fc.record({ enum: fc.uniqueArray(awkwardText, { minLength: 1, maxLength: 3 }) }),
);

function fieldsOf(depth) {
  const shape =
    depth === 0
      ? scalar
      : fc.oneof({ weight: 5, arbitrary: scalar }, fc.record({ fields: fieldsOf(depth - 1) }));
  const extras = fc.record({
    optional: sometimes(fc.constant(true)),
    list: rarely(fc.constant(true)),
    hidden: rarely(fc.constant(true)),
    description: rarely(awkwardText),
    unit: rarely(awkwardText),
    column: rarely(awkwardText),
  });
  const field = fc.tuple(shape, extras).map(([base, { list, hidden, ...rest }]) => ({
    ...base,
    ...rest,
    ...(list && base.default === undefined && { list }),
    ...(hidden && rest.optional && { hidden }),
  }));
  const entries = fc.uniqueArray(fc.tuple(fc.constantFrom(...awkwardWords), field), {
    minLength: 1,
    maxLength: 5,
    selector: ([name]) => name,
  });
  // The first stays visible, so that there is always something to show and to set.
  return entries.map((all) =>
    Object.fromEntries(
      all.map(([name, it], at) => [
        name,
        { ...it, column: it.column && it.column + at, ...(at === 0 && { hidden: undefined }) },
      ]),
    ),
  );
}

const isPlain = (field) =>
  !field.list && !field.fields && !field.hidden && !["json", "bytes"].includes(field.type);

const entity = fc
  .record({
    fields: fieldsOf(2),
    description: rarely(awkwardText),
    table: rarely(awkwardText),
    keyLength: fc.nat(2),
    isUnique: fc.boolean(),
    stamps: fc.subarray(["created", "updated", "version"]),
  })
  .map(({ fields, keyLength, isUnique, stamps, ...rest }) => {
    const plain = Object.keys(fields).filter((name) => isPlain(fields[name]));
    const key = plain.filter((name) => !fields[name].optional).slice(0, keyLength);
    const automatic = Object.fromEntries(stamps.map((auto) => [auto, { auto }]));
    return {
      ...rest,
      tools: "crud",
      fields: { ...fields, ...automatic },
      ...(key.length > 0 && { key }),
      ...(isUnique && plain.length > 0 && { unique: [plain.slice(-2)] }),
    };
  });

function namedSearch(name, { fields }, { description, format, op, required }) {
  const comparable = Object.keys(fields).filter((it) => isPlain(fields[it]));
  const filters = Object.fromEntries(
    comparable.map((field, at) => [
      `by_${at}`,
      { field, op: at === 0 ? op : "eq", required: required && at === 1 },
    ]),
  );
  const optional = comparable.slice(2).find((it) => fields[it].optional);
  return {
    search: name,
    description,
    title: description,
    format,
    filters,
    where: optional && { [optional]: { missing: false } },
  };
}

/** The first entity refers to itself, and the others to it. */
function referenceTo(name, { key = [] }, at) {
  return key.length > 1
    ? {}
    : { owner_id: { ref: name, ...(at === 1 ? { onDelete: "cascade" } : { optional: true }) } };
}

function resourceOn(name, { key }, mimeType) {
  const variables = key ?? [`${snakeCase(name)}_id`];
  return { uri: `x://${variables.map((it) => `{${it}}`).join("/")}`, entity: name, mimeType };
}

const spec = fc
  .record({
    entities: fc.uniqueArray(fc.tuple(fc.constantFrom(...awkwardWords), entity), {
      minLength: 1,
      maxLength: 3,
      selector: ([name]) => name.replace(/s$/, ""),
    }),
    description: sometimes(awkwardText),
    title: rarely(awkwardText),
    storage: fc.constantFrom("memory", "memory", "file"),
    text: awkwardText,
    label: fc.constantFrom(...awkwardWords),
    mimeType: fc.constantFrom("application/json", "text/markdown"),
    toolName: fc.constantFrom(
      "class",
      "delete",
      "store",
      "con",
      "define_tool",
      "create_server",
      "a_1",
    ),
    tool: fc.record({
      description: awkwardText,
      format: fc.constantFrom("table", "objects"),
      op: fc.constantFrom("eq", "ne", "in"),
      required: fc.boolean(),
    }),
  })
  .map(({ entities, toolName, tool, text, label, mimeType, ...rest }) => ({
    mcpgen: 1,
    ...rest,
    entities: Object.fromEntries(
      entities.map(([name, it], at) => [
        name,
        {
          ...it,
          table: it.table && it.table + at,
          data: `empty-${at}.json`,
          fields: { ...it.fields, ...referenceTo(...entities[0], at) },
        },
      ]),
    ),
    tools: {
      [toolName]: namedSearch(...entities[0], tool),
      totals: { aggregate: entities.at(-1)[0] },
    },
    resources: {
      [label]: resourceOn(...entities[0], mimeType),
      fixed: { uri: "y://fixed", text, description: text },
    },
    prompts: {
      [label]: {
        arguments: { [label]: "string" },
        messages: [
          { text: `${text.replaceAll("{{x}}", "{{ }}")}{{${label}}}` },
          { resource: "fixed" },
        ],
      },
    },
  }));

/** Valid specs full of names and text that are awkward in TypeScript, SQL or Markdown. */
export function randomSpecs(seed, count) {
  return fc
    .sample(spec, { seed, numRuns: count })
    .map((it, index) => ({ name: `s${index}`, ...it }));
}
