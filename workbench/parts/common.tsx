import type { ComponentChildren } from "preact";
import type { Measurement } from "../../src/dev/protocol.js";
import { counted } from "../format.js";

export function Empty({ title, children }: { title: string; children?: ComponentChildren }) {
  return (
    <div class="empty">
      <strong>{title}</strong>
      {children && <p>{children}</p>}
    </div>
  );
}

export function Card(props: {
  title: string;
  aside?: ComponentChildren;
  children: ComponentChildren;
}) {
  return (
    <section class="card" aria-label={props.title}>
      <header>
        <h2>{props.title}</h2>
        {props.aside}
      </header>
      {props.children}
    </section>
  );
}

export function Failure({ children }: { children: ComponentChildren }) {
  return (
    <p role="alert" class="callout bad">
      {children}
    </p>
  );
}

export function TokensAndTime({ of: { tokens, ms } }: { of: Measurement }) {
  return (
    <span role="status" class="measure">
      <strong>{counted(tokens, "token")}</strong> · {ms < 10 ? ms.toFixed(1) : Math.round(ms)} ms
    </span>
  );
}

export function Choice<Option extends string>(props: {
  label: string;
  options: readonly Option[];
  chosen: Option;
  choose: (option: Option) => void;
}) {
  return (
    <div class="choice" role="group" aria-label={props.label}>
      {props.options.map((option) => (
        <button
          key={option}
          type="button"
          aria-pressed={option === props.chosen}
          onClick={() => props.choose(option)}
        >
          {option}
        </button>
      ))}
    </div>
  );
}

/** Renders a message, with text in backticks as code. */
export function Prose({ text }: { text: string }) {
  return (
    <>
      {text
        .split(/`([^`]+)`/)
        .map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part))}
    </>
  );
}
