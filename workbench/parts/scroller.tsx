import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { counted } from "../format.js";

/**
 * Wraps a table, and says how many columns are out of view, because many systems hide idle scroll
 * bars.
 */
export function Scroller({ children }: { children: ComponentChildren }) {
  const box = useRef<HTMLDivElement>(null);
  const [before, setBefore] = useState(0);
  const [after, setAfter] = useState(0);
  const measure = () => {
    if (!box.current) return;
    const left = box.current.getBoundingClientRect().left + box.current.clientLeft;
    const right = left + box.current.clientWidth;
    const heads = [...box.current.querySelectorAll("th")].map((it) => it.getBoundingClientRect());
    setBefore(heads.filter((it) => it.left < left - 1).length);
    setAfter(heads.filter((it) => it.right > right + 1).length);
  };
  useLayoutEffect(() => {
    measure();
    const observer = new ResizeObserver(measure);
    if (box.current) observer.observe(box.current);
    return () => observer.disconnect();
  }, [children]);
  const scroll = (direction: number) => () =>
    box.current?.scrollBy({ left: direction * box.current.clientWidth * 0.8 });
  return (
    <div class={`scroller ${before > 0 ? "cut-left" : ""} ${after > 0 ? "cut-right" : ""}`}>
      {before + after > 0 && (
        <div class="more">
          {before > 0 && (
            <button type="button" class="quiet" onClick={scroll(-1)}>
              ← {counted(before, "more column")}
            </button>
          )}
          <span class="spacer" />
          {after > 0 && (
            <button type="button" class="quiet" onClick={scroll(1)}>
              Scroll for {counted(after, "more column")} →
            </button>
          )}
        </div>
      )}
      <div class="edges">
        <div class="scroll" tabindex={0} ref={box} onScroll={measure}>
          {children}
        </div>
      </div>
    </div>
  );
}
