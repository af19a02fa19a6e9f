import { relative, sep } from "node:path";
import type { Entity, Server } from "../model/model.js";
import type { Tool } from "../model/tools/tool.js";
import type { Surface } from "../surface/surface.js";
import { SourceFile } from "./source-file.js";
import { Symbols } from "./symbols.js";

/** Where a project's files are. Both are absolute, and neither reaches the output. */
export interface Layout {
  readonly root: string;
  readonly out: string;
}

export function portablePath(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/");
}

/** What all of one server's files are made from. */
export class Context {
  readonly server: Server;
  readonly surface: Surface;
  readonly layout: Layout;
  readonly symbols: Symbols;
  /** From the project root. */
  readonly spec: string;

  constructor(server: Server, surface: Surface, layout: Layout) {
    this.server = server;
    this.surface = surface;
    this.layout = layout;
    this.symbols = new Symbols(server);
    this.spec = portablePath(layout.root, server.file);
  }

  /** A path in the server's folder, from the output folder. */
  path(name: string): string {
    return `${this.server.name}/${name}`;
  }

  file(name: string): SourceFile {
    return new SourceFile(this.path(name), this.spec);
  }

  entityModule(entity: Entity): string {
    return this.path(`entities/${this.symbols.entity(entity).file}.js`);
  }

  toolModule(tool: Tool): string {
    return this.path(`tools/${this.symbols.tool(tool).file}.js`);
  }
}
