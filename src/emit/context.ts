import { portablePath } from "../diagnostics/paths.js";
import type { Entity, Server } from "../model/model.js";
import { toolsOfKind } from "../model/tools/kinds.js";
import type { Tool } from "../model/tools/tool.js";
import type { Surface } from "../surface/surface.js";
import type { Layout } from "./paths.js";
import { SourceFile } from "./source-file.js";
import { Symbols } from "./symbols.js";

/** Returns the types and constants that are named after the spec's declarations. */
function derivedNames(server: Server, symbols: Symbols): Set<string> {
  const { entities, tools, resources, prompts } = server;
  const groups: Record<string, string>[] = [
    ...entities.map((entity) => {
      const {
        file: _file,
        repository: _repository,
        hooks: _hooks,
        ...names
      } = symbols.entity(entity);
      return names;
    }),
    ...tools.map((tool) => {
      const { file: _file, ...names } = symbols.tool(tool);
      return names;
    }),
    ...[...resources, ...prompts].map((it) => symbols.resourceOrPrompt(it)),
  ];
  return new Set(groups.flatMap((it) => Object.values(it)));
}

/** The inputs that all of one server's generated files share. */
export class Context {
  readonly server: Server;
  readonly surface: Surface;
  readonly layout: Layout;
  readonly symbols: Symbols;
  /** The spec's path, relative to the project root. */
  readonly spec: string;
  readonly #derivedNames: ReadonlySet<string>;

  constructor(server: Server, surface: Surface, layout: Layout) {
    this.server = server;
    this.surface = surface;
    this.layout = layout;
    this.symbols = new Symbols(server);
    this.spec = portablePath(layout.root, server.file);
    this.#derivedNames = derivedNames(server, this.symbols);
  }

  /** Returns the path of a file in the server's folder, relative to the output folder. */
  path(name: string): string {
    return `${this.server.name}/${name}`;
  }

  file(name: string): SourceFile {
    return new SourceFile(this.path(name), this.spec, this.layout.imports, this.#derivedNames);
  }

  entityModule(entity: Entity): string {
    return this.path(`entities/${this.symbols.entity(entity).file}.js`);
  }

  /** Imports an entity's table into a file. */
  table(file: SourceFile, entity: Entity): string {
    return file.value(this.entityModule(entity), this.symbols.entity(entity).table);
  }

  /** Imports an entity's stored or computed fields into a file. */
  fields(file: SourceFile, entity: Entity, kind: "fields" | "computedFields" = "fields"): string {
    return file.value(this.entityModule(entity), this.symbols.entity(entity)[kind]);
  }

  /** Imports the type of an entity's records into a file. */
  rowType(file: SourceFile, entity: Entity): string {
    return this.entityType(file, entity, "row");
  }

  /** Imports one of an entity's types, unless the file is the entity's own. */
  entityType(
    file: SourceFile,
    entity: Entity,
    kind: "row" | "links" | "computed" | "relations",
  ): string {
    const [module, name] = [this.entityModule(entity), this.symbols.entity(entity)[kind]];
    return file.path === module.replace(/js$/, "ts") ? name : file.type(module, name);
  }

  storeType(file: SourceFile): string {
    return file.type(this.path("store.js"), "Store");
  }

  /** Returns code for an entity's repository. It needs `store` to be in scope. */
  repository(entity: Entity): string {
    return `store.${this.symbols.entity(entity).repository}`;
  }

  /** Returns the spec key that declares a tool, for use in comments. */
  originOf(tool: Tool): string {
    const { name, place, entity } = toolsOfKind([tool], "describe")[0]?.explore ?? tool;
    // A derived tool has only its entity's name as its place.
    const isNamed = place.node.kind === "mapping";
    return entity && !isNamed ? `entities.${entity.name}.tools` : `tools.${name}`;
  }

  toolModule(tool: Tool): string {
    return this.path(`tools/${this.symbols.tool(tool).file}.js`);
  }
}
