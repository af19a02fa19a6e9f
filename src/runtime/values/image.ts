const signatures: readonly (readonly [mimeType: string, start: RegExp])[] = [
  ["image/png", /^89504e470d0a1a0a/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^474946383[79]61/],
  ["image/webp", /^52494646.{8}57454250/],
];

/** Returns the media type of a picture in base64, or undefined if it is of no kind that models take. */
export function imageTypeOf(base64: string): string | undefined {
  const start = Buffer.from(base64.slice(0, 16), "base64").toString("hex");
  return signatures.find(([, pattern]) => pattern.test(start))?.[0];
}
