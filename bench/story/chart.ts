export interface Panel {
  readonly title: string;
  readonly bars: readonly { name: string; value: number; label: string; isOurs: boolean }[];
}

const [width, nameWidth, longestBar, rowHeight, gap] = [600, 130, 390, 26, 14];

// It has a background of its own, because a page's theme need not be the system's.
const style = `
  svg { font: 14px system-ui, sans-serif; --paper: #fff; --ink: #1f2328; --bar: #8c959f; --ours: #0969da }
  @media (prefers-color-scheme: dark) {
    svg { --paper: #0d1117; --ink: #e6edf3; --bar: #6e7681; --ours: #4493f8 }
  }
  text { fill: var(--ink) }
  .title { font-weight: 600 }
  .paper { fill: var(--paper) }
  .bar { fill: var(--bar) }
  .ours { fill: var(--ours) }
`;

/** Panels of horizontal bars, one under another, each on a linear scale from zero. */
export function chartOf(panels: readonly Panel[]): string {
  let y = 0;
  const shapes = panels.flatMap(({ title, bars }) => {
    const most = Math.max(...bars.map(({ value }) => value));
    y += rowHeight + (y === 0 ? 0 : gap);
    return [
      `<text class="title" x="${gap}" y="${y}">${title}</text>`,
      ...bars.flatMap(({ name, value, label, isOurs }) => {
        const length = Math.max(1, Math.round((value / most) * longestBar));
        y += rowHeight;
        return [
          `<text x="${gap}" y="${y}">${name}</text>`,
          `<rect class="${isOurs ? "ours" : "bar"}" x="${nameWidth + gap}" y="${y - 14}" width="${length}" height="18" rx="2"/>`,
          `<text x="${nameWidth + gap + length + 6}" y="${y}">${label}</text>`,
        ];
      }),
    ];
  });
  const height = y + gap + 4;
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" width="${width}" height="${height}" viewBox="0 0 ${width} ${height}" role="img">`,
    `<title>${panels.map(({ title }) => title).join("; ")}</title>`,
    `<style>${style}</style>`,
    `<rect class="paper" width="${width}" height="${height}" rx="6"/>`,
    ...shapes,
    "</svg>\n",
  ].join("\n");
}
