import type { ScalarFunction } from "./define.js";

export const timeFunctions: ScalarFunction[] = [];
