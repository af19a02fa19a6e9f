/**
 * Routes renames through temporary names if one takes a name that another gives up, or only changes
 * case.
 */
export function safeRenames(
  renames: readonly (readonly [string, string])[],
): (readonly [string, string])[] {
  const real = renames.filter(([from, to]) => from !== to);
  const hasCollision = real.some(([, to]) =>
    real.some(([from]) => from.toLowerCase() === to.toLowerCase()),
  );
  if (!hasCollision) return real;
  const temporaryName = (index: number) => `_mcpgen_renaming_${index}`;
  return [
    ...real.map(([from], index) => [from, temporaryName(index)] as const),
    ...real.map(([, to], index) => [temporaryName(index), to] as const),
  ];
}
