import { readers, type Representation, type SqlType, type Value } from "../types.js";

/** What a function may depend on beside its arguments. */
export interface Environment {
  /** An IANA name. */
  readonly timeZone: string;
}

export interface Signature {
  /** Its name with its parameters, such as `round(numeric,integer)` or `text::date`. */
  readonly id: string;
  /** A function's name, an operator's sign or `cast`. One that starts with `_` is only for the binder. */
  readonly name: string;
  readonly parameters: readonly SqlType[];
  readonly returns: SqlType;
  /**
   * No arguments make it fail or take long. Any other function could tell a caller of a row that
   * it may not see, so it only runs behind a barrier.
   */
  readonly isTotal?: boolean;
  /**
   * The same in PostgreSQL's SQL, with `$1` and so on for the arguments. The default is the call as
   * the query has it. Integers arrive as any of PostgreSQL's integer types.
   */
  readonly sql?: string;
}

/** Returns why a literal argument is not supported. An argument that is no literal is undefined. */
type Check = (...literals: (string | undefined)[]) => string | undefined;

interface ScalarOptions extends Pick<Signature, "isTotal" | "sql"> {
  /** The last parameter may be repeated. In `sql`, `$*` stands for all arguments. */
  readonly isVariadic?: boolean;
  /** For a cast: the binder adds it where it is needed. */
  readonly isImplicit?: boolean;
  /** The parameters, from 0, that must be literals, such as a unit or a format. */
  readonly literals?: readonly number[];
  readonly check?: Check;
  /** Short arguments can make it take very long, so it runs only where it can be stopped. */
  readonly isSlow?: boolean;
  /** It can give null though no argument is null. */
  readonly mayGiveNull?: boolean;
  /** Whether a function without `isTotal` cannot fail in this environment and with these literals. */
  readonly isTotalFor?: (environment: Environment, ...literals: (string | undefined)[]) => boolean;
}

export interface ScalarFunction extends Signature, ScalarOptions {
  /** Computes what PostgreSQL would, or throws a `DataError`. */
  evaluate(environment: Environment, values: readonly (Value | null)[]): Value | null;
}

type Arguments<Types extends readonly SqlType[], Absent = never> = {
  -readonly [At in keyof Types]: Representation[Types[At]] | Absent;
};

type Compute<Types extends readonly SqlType[], Result extends SqlType, Absent = never> = (
  this: Environment,
  ...values: Arguments<Types, Absent>
) => Representation[Result] | null;

function read(parameters: readonly SqlType[], values: readonly (Value | null)[]): (Value | null)[] {
  return values.map((value, at) => {
    const type = parameters[at] ?? parameters.at(-1);
    return value === null || type === undefined ? null : readers[type](value);
  });
}

function signatureOf(name: string, parameters: readonly SqlType[], returns: SqlType): Signature {
  return { id: `${name}(${parameters.join()})`, name, parameters, returns };
}

/** A function that also gets nulls. `this` is the environment. */
export function nullAware<const Types extends readonly SqlType[], Result extends SqlType>(
  name: string,
  parameters: Types,
  returns: Result,
  compute: Compute<Types, Result, null>,
  options: ScalarOptions = {},
): ScalarFunction {
  return {
    ...signatureOf(name, parameters, returns),
    ...options,
    evaluate: (environment, values) =>
      Reflect.apply(compute, environment, read(parameters, values)),
  };
}

/** A function or an operator that gives null if any argument is null. `this` is the environment. */
export function scalar<const Types extends readonly SqlType[], Result extends SqlType>(
  name: string,
  parameters: Types,
  returns: Result,
  compute: Compute<Types, Result>,
  options: ScalarOptions = {},
): ScalarFunction {
  return {
    ...signatureOf(name, parameters, returns),
    ...options,
    evaluate: (environment, values) =>
      values.includes(null) ? null : Reflect.apply(compute, environment, read(parameters, values)),
  };
}

export function cast<From extends SqlType, To extends SqlType>(
  from: From,
  to: To,
  compute: Compute<[From], To>,
  options: ScalarOptions = {},
): ScalarFunction {
  return { ...scalar<[From], To>("cast", [from], to, compute, options), id: `${from}::${to}` };
}

/** The state of an aggregate for one group or window. */
export interface Accumulator<Values extends readonly unknown[], Result> {
  add(...values: Values): void;
  /** Takes back the oldest row that was added, as a window's frame moves on. */
  remove(...values: Values): void;
  /** It may be asked again after further rows. */
  result(): Result | null;
}

interface AggregateOptions extends Pick<Signature, "isTotal" | "sql"> {
  /** It is written with `within group (order by x)`, and `x` is its first parameter. */
  readonly isOrderedSet?: boolean;
  /** Its result depends on the order of the rows. */
  readonly isOrderSensitive?: boolean;
  /** Its state grows with each row. */
  readonly keepsValues?: boolean;
  /** It takes no `distinct`, no `order by` among its arguments and no `over`. */
  readonly isGroupOnly?: boolean;
  /** An aggregate's `sql` is one call. This is put around it and its `filter` and `over`, as `$1`. */
  readonly finish?: string;
}

export interface AggregateFunction extends Signature, AggregateOptions {
  /** Unless `isSliding` is false, it keeps what `remove` needs, which may be every row. */
  start(isSliding?: boolean): Accumulator<readonly (Value | null)[], Value>;
}

/** Rows with a null in any argument are skipped. */
export function aggregate<const Types extends readonly SqlType[], Result extends SqlType>(
  name: string,
  parameters: Types,
  returns: Result,
  start: (isSliding: boolean) => Accumulator<Arguments<Types>, Representation[Result]>,
  options: AggregateOptions = {},
): AggregateFunction {
  return {
    ...signatureOf(name, parameters, returns),
    ...options,
    start(isSliding = true) {
      const state = start(isSliding);
      const pass =
        (method: "add" | "remove") =>
        (...values: readonly (Value | null)[]) => {
          if (!values.includes(null)) Reflect.apply(state[method], state, read(parameters, values));
        };
      return { add: pass("add"), remove: pass("remove"), result: () => state.result() };
    },
  };
}
