import { useState } from "preact/hooks";
import type { EntityView, ServerView } from "../../src/dev/protocol.js";
import { shorten } from "../../src/runtime/text/wording.js";
import { Empty } from "../parts/common.js";
import { type Box, boxesOf, curveOf, rowMiddle, size } from "./layout.js";

/** How many characters fit across a box. */
const maxCharacters = 29;

/** The diagram shrinks to fit, but below this scale it scrolls. */
const minScale = 0.7;

export function Entities({ server: { entities, role } }: { server: ServerView }) {
  const [hovered, setHovered] = useState<Box["entity"]>();
  if (entities.length === 0)
    return (
      <Empty title={`${role === undefined ? "This server" : `The role ${role}`} has no entities`}>
        Add <code>entities:</code> to the spec to keep records.
      </Empty>
    );
  const boxes = boxesOf(entities);
  const links = boxes.flatMap((from) =>
    from.entity.fields.flatMap(({ name, ref }, index) => {
      const to = boxes.find(({ entity }) => entity.name === ref);
      const isHighlighted = hovered !== undefined && [from.entity, to?.entity].includes(hovered);
      return to
        ? [
            {
              title: `${from.entity.name}.${name} refers to ${ref}`,
              curve: curveOf(from, index, to),
              isHighlighted,
            },
          ]
        : [];
    }),
  );
  const drawLinks = (isHighlighted: boolean) =>
    links
      .filter((it) => it.isHighlighted === isHighlighted)
      .map(({ title, curve }) => (
        <path
          key={title}
          class={isHighlighted ? "link lit" : "link"}
          d={curve}
          marker-end="url(#arrow)"
        >
          <title>{title}</title>
        </path>
      ));
  const width = Math.max(...boxes.map(({ x }) => x)) + size.width + size.margin;
  const height = Math.max(...boxes.map((it) => it.y + it.height)) + 2;
  return (
    <div class="sheet wide">
      <header class="about">
        <h1>Entities</h1>
        <p>
          {role !== undefined && `These are the entities and fields that the role ${role} has. `}
          Keys are bold, and <code>?</code> marks an optional field.{" "}
          {entities.some(({ fields }) => fields.some((it) => it.isHidden)) &&
            "Fields that are struck out are hidden from callers. "}
          {links.length > 0
            ? "An arrow leads from a reference to its entity."
            : "No entity refers to another."}
        </p>
      </header>
      <div class="card diagram" tabindex={0}>
        <svg
          viewBox={`0 0 ${width} ${height}`}
          style={{ maxWidth: `${width}px`, minWidth: `${width * minScale}px` }}
          role="group"
          aria-label="The entities and their references"
        >
          <marker
            id="arrow"
            viewBox="0 0 10 10"
            refX="10"
            refY="5"
            markerWidth="9"
            markerHeight="9"
            markerUnits="userSpaceOnUse"
            orient="auto"
          >
            <path d="M0 0 10 5 0 10z" />
          </marker>
          {drawLinks(false)}
          {boxes.map((box) => (
            <Entity key={box.entity.name} box={box} setHovered={setHovered} />
          ))}
          {drawLinks(true)}
        </svg>
      </div>
    </div>
  );
}

function Entity({
  box: { entity, x, y, height },
  setHovered,
}: {
  box: Box;
  setHovered: (entity?: EntityView) => void;
}) {
  return (
    <g
      class="entity"
      transform={`translate(${x} ${y})`}
      onPointerEnter={() => setHovered(entity)}
      onPointerLeave={() => setHovered(undefined)}
    >
      <rect width={size.width} height={height} rx="8" />
      <line x2={size.width} y1={size.head} y2={size.head} />
      <text class="name" x="12" y={size.head / 2}>
        {shorten(entity.name, maxCharacters - 3)}
      </text>
      {entity.fields.map(({ name, type, isKey, isHidden, ref }, index) => {
        const kind = shorten(ref ? type.replace(/^\w+/, ref) : type, 13);
        return (
          <g
            key={name}
            class={isHidden ? "unseen" : undefined}
            transform={`translate(0 ${rowMiddle(index)})`}
          >
            <title>{`${name}: ${type}${isHidden ? ", hidden from callers" : ""}`}</title>
            <text class={isKey ? "key" : undefined} x="12">
              {shorten(name, maxCharacters - kind.length)}
            </text>
            <text class={ref ? "type ref" : "type"} x={size.width - 12}>
              {kind}
            </text>
          </g>
        );
      })}
    </g>
  );
}
