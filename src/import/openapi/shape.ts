export type Kind = "string" | "integer" | "number" | "boolean" | "array" | "object" | "null";

/** Schemas may contain themselves, so their parts are read on demand. */
export type LazyShape = () => Shape;

/** A schema with its references followed and its `allOf`, `oneOf` and `anyOf` folded in. */
export interface Shape {
  /** `mixed` means one of several kinds. It is undefined if the schema does not say. */
  readonly kind?: Kind | "mixed" | undefined;
  readonly isNullable?: boolean | undefined;
  /** Whether an empty string stands for "none" among its other values. */
  readonly isBlankable?: boolean | undefined;
  /** Whether one item alone may stand in place of this list. */
  readonly orOne?: boolean | undefined;
  /** A sentence about its use in the object that holds it. */
  readonly remark?: string | undefined;
  /** Returns it with the properties of all the subtypes that a discriminator tells apart, if any. */
  readonly withSubtypes?: (() => Shape | undefined) | undefined;
  readonly choices?: readonly unknown[] | undefined;
  /** The same object always has the same map, which is how cycles are detected. */
  readonly properties?: ReadonlyMap<string, LazyShape> | undefined;
  readonly required?: readonly string[] | undefined;
  readonly items?: LazyShape | undefined;
  /** Whether it explicitly allows additional properties. */
  readonly isOpen?: boolean | undefined;
  /** Whether it is a base type that does not list its subtypes' properties. */
  readonly isBase?: boolean | undefined;
  /** Whether its properties were merged from several alternatives. */
  readonly isMerged?: boolean | undefined;
  /** The alternatives of a mixed shape. */
  readonly options?: readonly Shape[] | undefined;
  /** Its other keywords, such as `format` and `minimum`. */
  readonly keywords: Readonly<Record<string, unknown>>;
}

export const anyShape: Shape = { keywords: {} };

function once(read: LazyShape): LazyShape {
  let shape: Shape | undefined;
  return () => (shape ??= read());
}

type Fold = (shapes: readonly Shape[]) => Shape;

function folded(parts: readonly LazyShape[], fold: Fold): LazyShape | undefined {
  const distinct = [...new Set(parts)];
  return distinct.length < 2 ? distinct[0] : once(() => fold(distinct.map((part) => part())));
}

function propertiesOf(shapes: readonly Shape[], fold: Fold): Shape["properties"] {
  const maps = [...new Set(shapes.flatMap((it) => it.properties ?? []))];
  if (maps.length < 2) return maps[0];
  const names = new Set(maps.flatMap((map) => [...map.keys()]));
  return new Map(
    [...names].map((name) => {
      const parts = maps.flatMap((map) => map.get(name) ?? []);
      return [name, folded(parts, fold) ?? (() => anyShape)];
    }),
  );
}

/** Returns a shape that satisfies all of the shapes. If they conflict, the last one wins. */
export function allOf(shapes: readonly Shape[]): Shape {
  const last = <Value>(read: (shape: Shape) => Value) =>
    shapes
      .map(read)
      .filter((it) => it !== undefined)
      .at(-1);
  const objects = shapes.filter((it) => it.properties);
  const kind = last((it) => it.kind);
  return {
    kind,
    isNullable: last((it) => it.isNullable),
    isBlankable: last((it) => it.isBlankable),
    withSubtypes: objects.length === 1 ? objects[0]?.withSubtypes : undefined,
    choices: last((it) => it.choices),
    options: kind === "mixed" ? last((it) => it.options) : undefined,
    properties: propertiesOf(shapes, allOf),
    required: shapes.flatMap((it) => it.required ?? []),
    items: folded(
      shapes.flatMap((it) => it.items ?? []),
      allOf,
    ),
    isOpen: shapes.some((it) => it.isOpen),
    isBase: objects.length === 1 && objects[0]?.isBase,
    isMerged: shapes.some((it) => it.isMerged),
    keywords: Object.fromEntries(shapes.flatMap((it) => Object.entries(it.keywords))),
  };
}

export function isBlank({ choices }: Shape): boolean {
  return choices?.every((it) => it === "") ?? false;
}

/** Returns one shape that accepts any of the shapes. */
export function anyOf(shapes: readonly Shape[]): Shape {
  const isNullable = shapes.some((it) => it.isNullable || it.kind === "null") || undefined;
  const options = [...new Set(shapes.flatMap((it) => it.options ?? it))].filter(
    (it) => it.kind !== "null",
  );
  const [first = anyShape] = options;
  if (options.length < 2) return { ...first, isNullable };
  const isBlankable = shapes.some((it) => it.isBlankable) || options.some(isBlank) || undefined;

  const kinds = new Set(options.map((it) => it.kind));
  if (kinds.has("number")) kinds.delete("integer");
  // Alternatives that only list what is required say nothing about the kind.
  if (kinds.size > 1 && options.some((it) => !it.kind && it.required?.length))
    kinds.delete(undefined);
  const shared = Object.entries(first.keywords).filter(([key, value]) =>
    options.every((it) => it.keywords[key] === value),
  );
  const description = options.map((it) => it.keywords["description"]).find(Boolean);
  const keywords = {
    ...Object.fromEntries(shared),
    ...(description !== undefined && { description }),
  };
  if (kinds.size > 1) return { kind: "mixed", isNullable, isBlankable, options, keywords };
  const properties = propertiesOf(options, anyOf);
  return {
    kind: [...kinds][0],
    isNullable,
    isBlankable,
    choices: options.every((it) => it.choices)
      ? options.flatMap((it) => it.choices ?? [])
      : undefined,
    properties,
    required: first.required?.filter((name) => options.every((it) => it.required?.includes(name))),
    items: folded(
      options.map((it) => it.items ?? unknownItems),
      anyOf,
    ),
    isOpen: options.some((it) => it.isOpen || (it.kind === "object" && !it.properties)),
    isMerged: options.some((it) => it.isMerged || it.properties?.size !== properties?.size),
    keywords,
  };
}

const unknownItems: LazyShape = () => anyShape;
