/**
 * Makes one gesture trigger one action. A quick call finishes before the second click of a double
 * click, which would then call again or hit the confirmation that the first click opened. Holding
 * Enter does the same.
 */
export function ignoreRepeats(): void {
  const swallow = (event: Event) => {
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener(
    "click",
    (event) => {
      const { detail, target } = event;
      if (detail > 1 && target instanceof Element && target.closest("form .actions, dialog"))
        swallow(event);
    },
    true,
  );
  addEventListener(
    "keydown",
    (event) => {
      const { key, repeat, target, ctrlKey, metaKey } = event;
      const isTyping = target instanceof HTMLTextAreaElement && !ctrlKey && !metaKey;
      if (key === "Enter" && repeat && !isTyping) swallow(event);
    },
    true,
  );
}
