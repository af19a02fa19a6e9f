import type { ScalarFunction } from "./define.js";

export const numberFunctions: ScalarFunction[] = [];
