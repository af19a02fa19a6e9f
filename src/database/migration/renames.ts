/** Renames that go through spare names where one takes a name that another gives up, or only changes its case. */
export function safeRenames(
  renames: readonly (readonly [string, string])[],
): (readonly [string, string])[] {
  const real = renames.filter(([from, to]) => from !== to);
  const isTangled = real.some(([, to]) =>
    real.some(([from]) => from.toLowerCase() === to.toLowerCase()),
  );
  if (!isTangled) return real;
  const spare = (index: number) => `_mcpgen_renaming_${index}`;
  return [
    ...real.map(([from], index) => [from, spare(index)] as const),
    ...real.map(([, to], index) => [spare(index), to] as const),
  ];
}
