import { finite, floatPower, inRange } from "../values/float.js";
import { squareRoot } from "../values/numeric.js";
import { scalar, type ScalarFunction } from "./define.js";
import { ofNumeric } from "./numbers.js";

export const mathematicalFunctions: ScalarFunction[] = [
  ...["^", "power", "pow"].map((name) => scalar(name, ["float", "float"], "float", floatPower)),
  scalar("sqrt", ["float"], "float", (x) => finite(Math.sqrt(x))),
  scalar("exp", ["float"], "float", (x) => inRange(Math.exp(x), false)),
  ofNumeric("sqrt", squareRoot),
];
