import { camelCase, kebabCase, pascalCase } from "change-case";
import type { Entity, Server } from "../model/model.js";
import type { Tool } from "../model/tools/tool.js";

const keywords = `arguments async await break case catch class const continue debugger default delete do else enum eval export
  extends false finally for function if implements import in instanceof interface let new null package private protected
  public return static super switch this throw true try typeof undefined var void while with yield`;

// Globals that a type of the same name would hide from whoever imports it.
const globals = `Array Boolean Buffer Date Error Function JSON Map Math Number Object Omit Partial Pick Promise Readonly Record
  RegExp Required Set String Symbol URL exports module process require`;

// What generated files import or declare beside the derived names.
const fixed = `Given Json McpServer OpenStore Repository Store StoreOptions TableOf TestServer Tool application createServer csv
  database dataFile defineTool definition deletedFrom input json jsonLines mcpServer now openDatabase openStore options
  pageOf recordOf repository requireChange store today yaml`;

// Windows keeps these for devices, whatever the extension.
const devices = /^(?:con|prn|aux|nul|com\d|lpt\d)$/i;

export interface EntityNames {
  readonly file: string;
  readonly row: string;
  readonly newRow: string;
  readonly key: string;
  readonly table: string;
  /** Its property in the store. */
  readonly repository: string;
}

export interface ToolNames {
  readonly file: string;
  readonly value: string;
  readonly input: string;
  readonly output: string;
}

class Scope {
  readonly #taken: Set<string>;

  constructor(reserved = "") {
    this.#taken = new Set(reserved.split(/\s+/));
  }

  claim(wanted: string, suffix: string): string {
    let name = wanted;
    for (let attempt = 1; this.#taken.has(name) || devices.test(name); attempt++) {
      name = `${wanted}${suffix}${attempt > 1 ? attempt : ""}`;
    }
    this.#taken.add(name);
    return name;
  }
}

/** Every name that is derived from a spec, each unique within its server. */
export class Symbols {
  readonly #entities = new Map<Entity, EntityNames>();
  readonly #tools = new Map<Tool, ToolNames>();

  constructor({ entities, tools }: Server) {
    const code = new Scope(`${keywords} ${globals} ${fixed}`);
    const [entityFiles, toolFiles] = [new Scope("server"), new Scope()];
    const repositories = new Scope(Object.getOwnPropertyNames(Object.prototype).join(" "));
    // An entity's own name has first claim: `new_order` keeps NewOrder when `order` comes along.
    const rows = entities.map((entity) => ({
      entity,
      row: code.claim(pascalCase(entity.name), "Record"),
    }));
    for (const { entity, row } of rows) {
      const base = pascalCase(entity.name);
      this.#entities.set(entity, {
        file: entityFiles.claim(kebabCase(entity.name), "-entity"),
        row,
        newRow: code.claim(`New${base}`, "Record"),
        key: code.claim(`${base}Key`, "Fields"),
        table: code.claim(`${camelCase(entity.name)}Table`, "Layout"),
        repository: repositories.claim(camelCase(entity.plural), "Records"),
      });
    }
    for (const tool of tools) {
      const base = pascalCase(tool.name);
      this.#tools.set(tool, {
        file: toolFiles.claim(kebabCase(tool.name), "-tool"),
        value: code.claim(camelCase(tool.name), "Tool"),
        input: code.claim(`${base}Input`, "Type"),
        output: code.claim(`${base}Output`, "Type"),
      });
    }
  }

  entity(entity: Entity): EntityNames {
    return found(this.#entities.get(entity));
  }

  tool(tool: Tool): ToolNames {
    return found(this.#tools.get(tool));
  }
}

function found<Names>(names: Names | undefined): Names {
  if (!names) throw new Error("The declaration belongs to another server");
  return names;
}
