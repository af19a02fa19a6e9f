const pattern = /^["']?(openapi|swagger|asyncapi)["']? *:[ \u00a0]*["']?(\d)?/m;

/** Finds the top-level key with which a YAML text declares itself the description of an API. */
export function versionKeyIn(yaml: string): { format: string; hasVersion: boolean } | undefined {
  const [, format, digit] = pattern.exec(yaml) ?? [];
  return format === undefined ? undefined : { format, hasVersion: digit !== undefined };
}
