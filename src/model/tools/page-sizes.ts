import type { EntityResolveContext } from "./tool.js";

/** `usual` is the default page size, unless the spec gives its own or a lower `max`. */
export function pageSizes(
  { common, spec: { limit = {} }, problems }: EntityResolveContext,
  usual: number,
): {
  default: number;
  maximum: number;
} {
  const maximum = limit.max ?? Math.max(100, limit.default ?? 0);
  if ((limit.default ?? 0) > maximum)
    problems.report(
      "invalid-value",
      common.place.at("limit", "default"),
      "the default limit is greater than `max`",
    );
  return { default: limit.default ?? Math.min(usual, maximum), maximum };
}
