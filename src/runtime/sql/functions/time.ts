import type { ScalarFunction } from "./define.js";
import { timeOperators } from "./time-operators.js";

export const timeFunctions: ScalarFunction[] = [...timeOperators];
