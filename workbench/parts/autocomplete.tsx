import { useEffect, useId, useState } from "preact/hooks";
import type { PromptView } from "../../src/dev/protocol.js";
import { request } from "../host.js";

interface Props {
  readonly of: "resource" | "prompt";
  readonly owner: string;
  readonly argument: PromptView["arguments"][number];
  readonly given: Record<string, string>;
  readonly onChange: (given: Record<string, string>) => void;
}

const maxSuggestions = 8;

export function withoutBlanks(given: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(given).filter(([, value]) => value !== ""));
}

/** A text box that offers the server's completions, narrowed by the other values. */
export function Autocomplete({
  of,
  owner,
  argument: { name, description, required },
  given,
  onChange,
}: Props) {
  const id = useId();
  const [isOpen, setOpen] = useState(false);
  const [suggestions, setSuggestions] = useState<string[]>([]);
  const [active, setActive] = useState(-1);
  const value = Object.hasOwn(given, name) ? (given[name] ?? "") : "";
  useEffect(() => {
    setActive(-1);
    if (!isOpen) return setSuggestions([]);
    let isCurrent = true;
    request("complete", {
      of,
      owner,
      name,
      given: { ...withoutBlanks(given), [name]: value },
    }).then(
      (values) => isCurrent && setSuggestions(values),
      () => isCurrent && setSuggestions([]),
    );
    return () => void (isCurrent = false);
  }, [isOpen, value]);

  const shown = isOpen ? suggestions.slice(0, maxSuggestions) : [];
  const choose = (text: string, staysOpen: boolean) => {
    onChange({ ...given, [name]: text });
    setOpen(staysOpen);
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const step = event.key === "ArrowDown" ? 1 : event.key === "ArrowUp" ? -1 : 0;
    const suggestion = event.key === "Enter" ? shown[active] : undefined;
    if (step !== 0 || suggestion !== undefined) event.preventDefault();
    if (suggestion !== undefined) return choose(suggestion, false);
    if (event.key === "Escape" || event.key === "Enter") return setOpen(false);
    if (step === 0) return;
    setOpen(true);
    setActive(Math.max(0, Math.min(active + step, shown.length - 1)));
  };
  return (
    <div class="field completed">
      <div class="caption">
        <label for={id}>{name}</label>
        {required && <small class="required">required</small>}
      </div>
      <input
        id={id}
        role="combobox"
        autocomplete="off"
        spellcheck={false}
        aria-autocomplete="list"
        aria-expanded={shown.length > 0}
        aria-controls={`${id}-offers`}
        aria-activedescendant={active < 0 ? undefined : `${id}-${active}`}
        value={value}
        onInput={(event) => choose(event.currentTarget.value, true)}
        onFocus={() => setOpen(true)}
        onBlur={() => setOpen(false)}
        onKeyDown={onKeyDown}
      />
      {shown.length > 0 && (
        // A mouse press must not take the focus from the input, because that would close the list
        // before the click.
        <ul id={`${id}-offers`} role="listbox" onMouseDown={(event) => event.preventDefault()}>
          {shown.map((suggestion, at) => (
            <li
              key={suggestion}
              id={`${id}-${at}`}
              role="option"
              aria-selected={at === active}
              onClick={() => choose(suggestion, false)}
            >
              {suggestion}
            </li>
          ))}
          {suggestions.length > shown.length && (
            <li role="none" class="muted">
              Type to narrow down the rest
            </li>
          )}
        </ul>
      )}
      {description && <p class="help">{description}</p>}
    </div>
  );
}
