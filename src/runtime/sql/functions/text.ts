import type { ScalarFunction } from "./define.js";

export const textFunctions: ScalarFunction[] = [];
