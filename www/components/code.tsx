import { useEffect, useRef, useState } from "preact/hooks";
import { count } from "../format";
import type { CodeToken, CodeView } from "../generated/engine.js";
import { useStore } from "../state/context";
import { Button } from "./button";
import { reveal } from "./reveal";

/** How many elements one block may draw. Longer code is shown a stretch at a time. */
const BUDGET = 500;
const LINES_BEFORE_MARK = 4;
const DEEPEST_INDENT = 12;

/** Highlighted code whose references are links. `marked` is a line, counted from 1. */
export function CodeBlock({ code, marked }: { code: CodeView; marked?: number | undefined }) {
  const { lines } = code;
  const [turned, setTurned] = useState<number>();
  const markedLine = useRef<HTMLDivElement>(null);
  useEffect(() => setTurned(undefined), [code, marked]);
  useEffect(() => reveal(markedLine.current), [code, marked, turned === undefined]);

  const atMark = marked !== undefined && marked > fitting(lines);
  const first =
    turned ?? (atMark ? marked - fitting(lines.slice(0, marked).slice(-LINES_BEFORE_MARK).reverse()) : 0);
  const end = first + fitting(lines.slice(first));
  return (
    <div class="code">
      {first > 0 && (
        <Button
          variant="quiet"
          icon="up"
          onClick={() => setTurned(first - fitting(lines.slice(0, first).reverse()))}
        >
          {count(first, "earlier line")}
        </Button>
      )}
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: what scrolls must be reachable by keyboard */}
      <div class="code-lines" tabIndex={0}>
        {lines.slice(first, end).map((tokens, offset) => {
          const number = first + offset + 1;
          const isMarked = number === marked;
          return (
            <div
              key={number}
              ref={isMarked ? markedLine : null}
              class={`code-line ${isMarked ? "marked" : ""}`}
              data-line={number}
              style={{ "--indent": indentOf(tokens) }}
            >
              {isMarked && <span class="visually-hidden">Marked line: </span>}
              {tokens.map((token, index) => (
                <Token key={index} token={token} />
              ))}
            </div>
          );
        })}
      </div>
      {end < lines.length && (
        <Button variant="quiet" icon="down" onClick={() => setTurned(end)}>
          {count(lines.length - end, "more line")}
        </Button>
      )}
    </div>
  );
}

function Token({ token: { text, style, target } }: { token: CodeToken }) {
  const store = useStore();
  if (!target) return style === "plain" ? text : <span class={`token-${style}`}>{text}</span>;
  // A link, unlike a button, wraps with the text around it. It never navigates: the address is the host's.
  const follow = (event: Event) => {
    event.preventDefault();
    store.select(target);
  };
  return (
    <a class="token-reference" href={`#select=${target}`} onClick={follow}>
      {text}
    </a>
  );
}

/** A line that wraps goes on just inside its own indentation. */
function indentOf([first]: readonly CodeToken[]): number {
  const text = first?.text.replaceAll("\t", "  ") ?? "";
  return Math.min(text.length - text.trimStart().length, DEEPEST_INDENT) + 2;
}

/** How many of the first lines fit in the budget: at least one. */
function fitting(lines: readonly CodeToken[][]): number {
  let spent = 0;
  const over = lines.findIndex((tokens) => {
    spent += 1 + tokens.filter((token) => token.style !== "plain").length;
    return spent > BUDGET;
  });
  return over < 0 ? lines.length : Math.max(over, 1);
}
