import { storageTraits } from "../../engines/storages.js";
import type { Argument } from "../../model/tools/tool.js";
import type { Values } from "../../runtime/values/json.js";
import type { Context } from "../context.js";
import type { SourceFile } from "../source-file.js";
import { Code, literal, objectLiteral, properties, stringLiteral } from "../text.js";
import { boundaryCasesOf } from "./boundaries.js";
import { compactLiteral } from "./compact.js";

/** Stands for a statement that the rules would refuse. A test that has one is left out. */
export const refusedByRules = "await refusedByRules";

/** How a tool is called, beyond the arguments that a test chooses. */
export interface CallStyle {
  /** It has `many`, and gets one item. */
  readonly isItem?: boolean;
  /** The arguments that its expressions read. */
  readonly inputs?: Values;
}

/** Writes the tests of one tool, resource or prompt. */
export class Suite {
  readonly file: SourceFile;
  readonly #name: string;
  readonly #declarations = new Set<string>();
  readonly #tests: string[] = [];
  readonly #parent: Suite | undefined;
  style: CallStyle = {};

  /** With a `parent`, the tests go into that suite, and their titles start with this one's name. */
  constructor(file: SourceFile, name: string, parent?: Suite) {
    this.file = file;
    this.#name = name;
    this.#parent = parent;
  }

  get isEmpty(): boolean {
    return this.#tests.length === 0;
  }

  beforeEach(expression: string): void {
    this.declare(`${this.file.value("vitest", "beforeEach")}(() => ${expression});`);
  }

  declare(statement: string): void {
    this.#declarations.add(statement);
  }

  test(title: string, ...statements: string[]): void {
    if (statements.includes(refusedByRules)) return this.#parent && this.#declarations.clear();
    if (this.#parent) {
      const declarations = [...this.#declarations].map((it) => it.replace(/;$/, ""));
      this.#declarations.clear();
      return this.#parent.test(`${this.#name} ${title}`, ...declarations, ...statements);
    }
    this.add(
      `${this.file.value("vitest", "test")}(${stringLiteral(title)}, async () => {\n${statements.join(";\n")};\n});`,
    );
  }

  /**
   * Adds a test that runs on each client, for an outcome that could depend on the SDK or the
   * transport.
   */
  testOnEachClient(title: string, ...statements: string[]): void {
    if (statements.includes(refusedByRules)) return;
    this.add(
      `server.testOnEachClient(${stringLiteral(title)}, async () => {\n${statements.join(";\n")};\n});`,
    );
  }

  /** Adds a block of one-line tests. Each has a title and a call that makes its assertions. */
  addCases(cases: readonly (readonly [title: string, call: string])[]): void {
    const test = (title: string, call: string) =>
      `${this.file.value("vitest", "test")}(${stringLiteral(title)}, () => ${call});`;
    if (cases.length > 0) this.add(cases.map((it) => test(...it)).join("\n"));
  }

  add(statement: string): void {
    this.#tests.push(statement);
  }

  /** An expression that decides which setups the tests run on. */
  condition: string | undefined;

  text(): string {
    const body = [[...this.#declarations].join("\n"), ...this.#tests].filter(Boolean).join("\n\n");
    return `describe${this.condition ? `.runIf(${this.condition})` : ""}(${stringLiteral(this.#name)}, () => {\n${body}\n});`;
  }

  expect(actual: string, matcher: string, expected: string): string {
    return `${this.file.value("vitest", "expect")}(${actual}).${matcher}(${expected})`;
  }

  /** Returns code such as `await server.call("get_employee", { employee_id: 1 })`. */
  callCode(
    method: "call" | "failure" | "page" | "all" | "refused" | "declined" | "codeOf" | "dryRun",
    args: object,
  ): string {
    const { isItem, inputs = {} } = this.style;
    const added = properties(inputs);
    const all =
      args instanceof Code && added.length > 0
        ? objectLiteral([...added, `...${args.text}`])
        : literal(args instanceof Code ? args : { ...args, ...inputs });
    return `await server.${isItem ? "oneItem." : ""}${method}(${stringLiteral(this.#name)}, ${all})`;
  }

  /** Returns code for a call with exactly these arguments. */
  plainCallCode(method: "call" | "failure" | "page", args: object): string {
    return `await server.${method}(${stringLiteral(this.#name)}, ${literal(args)})`;
  }

  expectFailure(args: object, code: string): string {
    return this.expect(this.callCode("failure", args), "toMatch", `/^${code}: /`);
  }

  /**
   * Tests each limit of each argument. Pass `accepting` if a call with `valid` may really run; it
   * says how to make that call succeed.
   */
  testLimits(
    given: readonly Argument[],
    valid: Values,
    accepting?: { readonly arrange?: () => string; readonly allows?: (args: Values) => boolean },
  ): void {
    const all = { ...valid, ...this.style.inputs };
    const boundaries = given.flatMap(({ name, field }) =>
      boundaryCasesOf(field, name)
        // Such a choice is valid only together with another argument.
        .filter(({ isAccepted }) => !isAccepted || !field.omitsChoices)
        .filter(
          (it) => !it.isAccepted || (accepting?.allows?.({ ...all, [name]: it.value }) ?? true),
        )
        .map((boundary) => ({ name, ...boundary })),
    );
    const cases = (isAccepted: boolean) =>
      boundaries
        .filter((boundary) => boundary.isAccepted === isAccepted)
        .map(({ name, label, value }) => compactLiteral([name, label, value]));
    const accepts = accepting ? cases(true) : [];
    const options = {
      ...(accepts.length > 0 && accepting?.arrange && { arrange: new Code(accepting.arrange()) }),
      valid: new Code(literal(all)),
      ...(this.style.isItem && { isItem: true }),
      ...(accepts.length > 0 && { accepts }),
      refuses: cases(false),
    };
    const register = this.file.runtime("testBoundaries", "testing");
    this.add(`${register}(server, ${stringLiteral(this.#name)}, ${literal(options, 1)});`);
  }
}

/** The `setupStatements` fill the store before each test. */
export function addSuites(
  context: Context,
  file: SourceFile,
  suites: Suite[],
  { helpers = [], setupStatements = [] }: { helpers?: string[]; setupStatements?: string[] } = {},
): void {
  const application = ["definition", "openStore"].map((name) =>
    file.value(context.path("index.js"), name),
  );
  const given = [
    `{ ${application.join(", ")} }`,
    "setup",
    ...(setupStatements.length > 0
      ? [`async (store) => {\n${setupStatements.join(";\n")};\n}`]
      : []),
  ];
  const server = `const server = new ${file.runtime("TestServer", "testing")}(${given.join(", ")});`;
  const storages = context.server.storage.types.map((storage) =>
    literal(
      storageTraits(storage).needsServer
        ? { storage, urlVariable: `MCP_TEST_${storage.toUpperCase()}_URL` }
        : storage,
    ),
  );
  const setups = `${file.runtime("setups", "testing")}(${storages.join(", ")})`;
  const body = [[server, ...helpers].join("\n"), ...suites.map((suite) => suite.text())].join(
    "\n\n",
  );
  file.add(
    `${file.value("vitest", "describe")}.for(${setups})("on $storage", (setup) => {\n${body}\n});`,
  );
}
