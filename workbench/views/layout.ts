import type { EntityView } from "../../src/dev/protocol.js";

export const size = { width: 250, head: 36, row: 23, across: 90, down: 28, margin: 36 };

const minColumns = 3;

export interface Box {
  readonly entity: EntityView;
  readonly x: number;
  readonly y: number;
  readonly height: number;
}

/** Places each entity to the right of those that it refers to, as far as cycles allow. */
export function boxesOf(entities: readonly EntityView[]): Box[] {
  const byName = new Map(entities.map((it) => [it.name, it]));
  const depths = new Map<string, number>();
  const depthOf = (name: string): number => {
    const known = depths.get(name);
    if (known !== undefined) return known;
    // A cycle that comes back here adds nothing.
    depths.set(name, -1);
    const targets = byName.get(name)?.fields.flatMap(({ ref }) => ref ?? []) ?? [];
    const depth = Math.max(-1, ...targets.map(depthOf)) + 1;
    depths.set(name, depth);
    return depth;
  };
  const linked = new Set(
    entities.flatMap(({ name, fields }) =>
      fields.flatMap(({ ref }) => (ref && ref !== name ? [name, ref] : [])),
    ),
  );
  const columns = Math.max(minColumns, ...entities.map(({ name }) => depthOf(name) + 1));
  // Each entity then moves next to its nearest referrer, so that few arrows pass behind a column.
  for (const { name } of entities.toSorted((a, b) => depthOf(b.name) - depthOf(a.name))) {
    const referrers = entities.filter(
      (it) => it.name !== name && it.fields.some(({ ref }) => ref === name),
    );
    const nearest = Math.min(...referrers.map((it) => depthOf(it.name)));
    if (referrers.length > 0) depths.set(name, Math.max(depthOf(name), nearest - 1));
  }
  const bottoms = Array.from({ length: columns }, () => 1);
  // Unlinked entities come last, and fill the shortest column.
  return entities
    .toSorted((a, b) => Number(linked.has(b.name)) - Number(linked.has(a.name)))
    .map((entity) => {
      const column = linked.has(entity.name)
        ? depthOf(entity.name)
        : bottoms.indexOf(Math.min(...bottoms));
      const [y = 0, height] = [bottoms[column], size.head + entity.fields.length * size.row + 10];
      bottoms[column] = y + height + size.down;
      return { entity, x: size.margin + column * (size.width + size.across), y, height };
    });
}

export function rowMiddle(index: number): number {
  return size.head + 5 + (index + 0.5) * size.row;
}

/** Returns the SVG path from a field to the header of the entity that it refers to. */
export function curveOf(from: Box, index: number, to: Box): string {
  const [y1, y2] = [from.y + rowMiddle(index), to.y + size.head / 2];
  if (from.x === to.x)
    return `M${from.x} ${y1} C${from.x - 40} ${y1} ${to.x - 40} ${y2} ${to.x} ${y2}`;
  const isBack = to.x > from.x;
  const [x1, x2] = isBack ? [from.x + size.width, to.x] : [from.x, to.x + size.width];
  const pull = (isBack ? 0.6 : -0.6) * size.across;
  return `M${x1} ${y1} C${x1 + pull} ${y1} ${x2 - pull} ${y2} ${x2} ${y2}`;
}
