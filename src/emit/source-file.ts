import { posix } from "node:path";
import { type ImportDeclarationStructure, StructureKind, VariableDeclarationKind } from "ts-morph";
import { importPath, type ImportStyle } from "./import-style.js";
import { marker } from "./marker.js";
import { type StatementGroup, printFile } from "./printer.js";
import { type RuntimeEntry, runtimeModule } from "./runtime.js";
import { commentText } from "./text.js";

interface Constant {
  readonly name: string;
  readonly value: string;
  readonly type?: string;
  readonly isExported?: boolean;
  readonly doc?: string;
}

/** No name that is derived from a spec contains this character. */
const aliasSuffix = "$";

function docs(text: string | undefined): { docs?: string[] } {
  return text === undefined ? {} : { docs: [commentText(text)] };
}

/** One generated TypeScript file. It adds an import for each name that is requested. */
export class SourceFile {
  /** The file's path, relative to the output folder. */
  readonly path: string;
  readonly #spec: string;
  readonly #style: ImportStyle;
  readonly #derivedNames: ReadonlySet<string>;
  readonly #imports = new Map<string, Map<string, { isTypeOnly: boolean }>>();
  readonly #namespaces: ImportDeclarationStructure[] = [];
  readonly #paragraphs: StatementGroup[] = [];

  constructor(path: string, spec: string, style: ImportStyle, derivedNames: ReadonlySet<string>) {
    this.path = path;
    this.#spec = spec;
    this.#style = style;
    this.#derivedNames = derivedNames;
  }

  /** `module` is a package, or a path from the output folder that ends in `.js`. */
  value(module: string, name: string): string {
    this.#namesFrom(module).set(name, { isTypeOnly: false });
    return name;
  }

  type(module: string, name: string): string {
    const names = this.#namesFrom(module);
    if (!names.has(name)) names.set(name, { isTypeOnly: true });
    return name;
  }

  runtime(name: string, entry?: RuntimeEntry): string {
    return this.value(runtimeModule(entry), this.#localName(name));
  }

  runtimeType(name: string, entry?: RuntimeEntry): string {
    return this.type(runtimeModule(entry), this.#localName(name));
  }

  namespace(module: string, name: string): string {
    this.#namespaces.push({
      kind: StructureKind.ImportDeclaration,
      moduleSpecifier: this.specifier(module),
      namespaceImport: name,
    });
    return name;
  }

  /** Adds a group of statements without blank lines between them. */
  add(...statements: StatementGroup): void {
    if (statements.length > 0) this.#paragraphs.push(statements);
  }

  addType(name: string, type: string, doc?: string): void {
    this.add({ kind: StructureKind.TypeAlias, name, type, isExported: true, ...docs(doc) });
  }

  addConstant({ name, value, type, isExported = false, doc }: Constant): void {
    this.add({
      kind: StructureKind.VariableStatement,
      declarationKind: VariableDeclarationKind.Const,
      declarations: [{ name, initializer: value, ...(type !== undefined && { type }) }],
      isExported,
      ...docs(doc),
    });
  }

  specifier(module: string): string {
    if (!/\.m?js$/.test(module)) return module;
    const folder = posix.dirname(this.path);
    const relative = module.startsWith("../")
      ? `${folder.replace(/[^/]+/g, "..")}/${module}`
      : posix.relative(folder, module);
    return importPath(relative.replace(/js$/, "ts"), this.#style);
  }

  text(): Promise<string> {
    const head = [
      `// ${commentText(marker(this.#spec))}`,
      ...this.#namespaces,
      ...this.#importDeclarations(),
    ];
    return printFile({ path: this.path, paragraphs: [head, ...this.#paragraphs] });
  }

  /** An import gets an alias if the spec derives the same name, so that the spec's own name stays. */
  #localName(name: string): string {
    return this.#derivedNames.has(name) ? name + aliasSuffix : name;
  }

  #namesFrom(module: string): Map<string, { isTypeOnly: boolean }> {
    const names = this.#imports.get(module) ?? new Map<string, { isTypeOnly: boolean }>();
    this.#imports.set(module, names);
    return names;
  }

  #importDeclarations(): ImportDeclarationStructure[] {
    // Packages come first, so the runtime guards standard output before the user's modules run.
    const rank = ([module]: [string, unknown]) => `${module.endsWith(".js") ? 1 : 0}${module}`;
    return [...this.#imports]
      .sort((a, b) => (rank(a) < rank(b) ? -1 : 1))
      .map(([module, names]) => {
        const sorted = [...names].sort(([a], [b]) => (a.toLowerCase() < b.toLowerCase() ? -1 : 1));
        const isTypeOnly = sorted.every(([, use]) => use.isTypeOnly);
        const namedImports = sorted.map(([name, use]) => ({
          ...(name.endsWith(aliasSuffix)
            ? { name: name.slice(0, -aliasSuffix.length), alias: name }
            : { name }),
          isTypeOnly: use.isTypeOnly && !isTypeOnly,
        }));
        return {
          kind: StructureKind.ImportDeclaration,
          moduleSpecifier: this.specifier(module),
          isTypeOnly,
          namedImports,
        };
      });
  }
}
