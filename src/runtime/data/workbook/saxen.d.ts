// The package has no types. These cover what xml.ts uses.
declare module "saxen" {
  interface Handlers {
    openTag: (name: string, attributes: () => Record<string, string> | false) => void;
    closeTag: (name: string) => void;
    text: (raw: string) => void;
    cdata: (text: string) => void;
    error: (error: Error) => void;
  }

  export class Parser {
    on<Event extends keyof Handlers>(event: Event, handler: Handlers[Event]): this;
    parse(xml: string): void;
  }
}
