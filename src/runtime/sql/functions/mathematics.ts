import { DataError } from "../data-error.js";
import { finite, floatPower, inRange } from "../values/float.js";
import { decimalPower, exponential, logarithm, naturalLogarithm } from "../values/logarithms.js";
import { squareRoot, whole } from "../values/numeric.js";
import { scalar, type ScalarFunction } from "./define.js";
import { ofNumeric, ofNumerics } from "./numbers.js";

const ofFloat = (name: string, compute: (x: number) => number) =>
  scalar(name, ["float"], "float", (x) => finite(compute(x)));

function positive(x: number): number {
  if (x > 0) return x;
  throw new DataError("invalidArgument");
}

const radiansPerDegree = Math.PI / 180;

/** The Earth's mean radius. */
const earthRadiusKm = 6371.0088;

/** The haversine formula, which takes the Earth for a sphere. */
function distanceKm(lat1: number, lon1: number, lat2: number, lon2: number): number {
  const haversine = (degrees: number) => Math.sin((finite(degrees) * radiansPerDegree) / 2) ** 2;
  const cosines = Math.cos(lat1 * radiansPerDegree) * Math.cos(lat2 * radiansPerDegree);
  const square = haversine(lat2 - lat1) + cosines * haversine(lon2 - lon1);
  return 2 * earthRadiusKm * Math.asin(Math.sqrt(Math.min(Math.max(square, 0), 1)));
}

const haversineSql = (degrees: string) => `pg_catalog.sin(pg_catalog.radians(${degrees}) / 2) ^ 2`;
const cosineSql = (degrees: string) => `pg_catalog.cos(pg_catalog.radians(${degrees}))`;
const squareSql = `${haversineSql("$3 - $1")} + ${cosineSql("$1")} * ${cosineSql("$3")} * ${haversineSql("$4 - $2")}`;

export const mathematicalFunctions: ScalarFunction[] = [
  ...["^", "power", "pow"].flatMap((name) => [
    scalar(name, ["float", "float"], "float", floatPower),
    ofNumerics(name, decimalPower),
  ]),
  ofFloat("sqrt", Math.sqrt),
  ofNumeric("sqrt", squareRoot),
  ofFloat("cbrt", Math.cbrt),
  ofFloat("exp", (x) => inRange(Math.exp(x), false)),
  ofNumeric("exp", exponential),
  ofFloat("ln", (x) => Math.log(positive(x))),
  ofNumeric("ln", naturalLogarithm),
  ...["log", "log10"].flatMap((name) => [
    ofFloat(name, (x) => Math.log10(positive(x))),
    ofNumeric(name, (x) => logarithm(whole(10n), x)),
  ]),
  ofNumerics("log", logarithm),
  ...(["sin", "cos", "tan", "asin", "acos", "atan"] as const).map((name) =>
    ofFloat(name, (x) => Math[name](x)),
  ),
  scalar("atan2", ["float", "float"], "float", Math.atan2),
  scalar("pi", [], "float", () => Math.PI, { isTotal: true, sql: "pg_catalog.pi()" }),
  ofFloat("radians", (x) => inRange(x * radiansPerDegree, x === 0)),
  ofFloat("degrees", (x) => x / radiansPerDegree),
  scalar("distance_km", ["float", "float", "float", "float"], "float", distanceKm, {
    // Unlike `least` and `greatest`, these functions give null for a null.
    sql: `${2 * earthRadiusKm} * pg_catalog.asin(pg_catalog.sqrt(pg_catalog.float8smaller(pg_catalog.float8larger(${squareSql}, 0), 1)))`,
  }),
];
