import { useMemo, useState } from "preact/hooks";
import { kindColour } from "../../components/icon";
import { Canvas } from "../../diagram/canvas";
import { curve } from "../../diagram/geometry";
import { Label } from "../../diagram/label";
import { Key } from "../../diagram/legend";
import { DiagramNode } from "../../diagram/node";
import { capitalise, formatNumber, kindNoun } from "../../format";
import type {
  CardRole,
  LineageCard,
  LineageDrawing,
  LineageLink,
  ObjectRef,
} from "../../generated/engine.js";
import { useStore } from "../../state/context";
import { pathThrough } from "./path";

/** Past this many cards, "more" opens the table, which holds any number. */
const MOST_CARDS = 170;

const CLASSES: Record<CardRole, string> = {
  focus: "single current focus",
  heading: "heading",
  row: "",
  single: "single",
  more: "single more",
};

type Props = {
  focus: ObjectRef | null | undefined;
  drawing: LineageDrawing;
  onExpand: (lane: string) => void;
  onOverflow: () => void;
};

export function LineageDiagram({ focus, drawing, onExpand, onOverflow }: Props) {
  const store = useStore();
  const { cards, links, blocks, lanes } = drawing;
  const [attention, setAttention] = useState<{ drawing: LineageDrawing; card: number }>();
  const path = attention?.drawing === drawing ? pathThrough(drawing, attention.card) : undefined;
  const entry = Math.max(
    0,
    cards.findIndex(({ role, object }) => (focus ? role === "focus" : object?.kind === "model")),
  );
  const outlines = useMemo(
    () => blocks.map((frame, index) => <rect key={index} class="block" rx={8} {...frame} />),
    [drawing],
  );

  const major = useMemo(() => links.filter((link) => !link.minor), [drawing]);

  const press = ({ object, role, lane }: LineageCard) => {
    // Following a card leaves the inspector as it is, so that the diagram keeps its width.
    if (object) return role === "focus" ? store.select(object.id) : store.show("lineage", object.id);
    return cards.length > MOST_CARDS ? onOverflow() : onExpand(lanes[lane]?.key ?? "");
  };

  return (
    <Canvas
      label={focus ? `Lineage of ${focus.name}` : "Lineage overview"}
      size={drawing}
      anchor={cards[entry]?.frame}
      subject={`${focus?.id} ${lanes.map(({ key }) => key)}`}
      outlines={blocks}
      ends={[lanes[0], lanes.at(-1)].map((lane) => capitalise(lane?.title ?? ""))}
      titles={<LaneTitles drawing={drawing} />}
      legend={
        <>
          <Key swatch="line">
            {major.length < links.length
              ? "The strongest links. Point at a card to see all of its own."
              : "Feeds, left to right"}
          </Key>
          {links.some((link) => !link.certain) && <Key swatch="line dashed">May feed</Key>}
        </>
      }
    >
      <Wires links={major} class={path ? "faint" : ""} />
      {path && <Wires links={[...path.links]} class="lit" />}
      {outlines}
      {cards.map((card, index) => (
        <DiagramNode
          key={`${card.lane} ${card.object?.id}`}
          frame={card.frame}
          icon={card.object?.kind ?? "add"}
          colour={card.object ? kindColour(card.object.kind) : "var(--accent)"}
          title={card.object ? card.title : card.title.replace("+", "")}
          detail={card.detail}
          note={card.note}
          flag={card.broken ? "error" : undefined}
          description={describe(card, lanes[card.lane]?.title)}
          strong={card.role === "heading" || card.role === "focus"}
          inset={card.role === "heading" || card.role === "row"}
          class={`${CLASSES[card.role]} ${path?.cards.has(index) ? "lit" : ""}`}
          entry={index === entry}
          onClick={() => press(card)}
          onAttention={(has) => setAttention(has ? { drawing, card: index } : undefined)}
        />
      ))}
    </Canvas>
  );
}

/** All the lines of one look are one element. */
function Wires({ links, class: look }: { links: readonly LineageLink[]; class: string }) {
  const [certain, possible] = useMemo(() => {
    const joined = (wanted: boolean) =>
      links.flatMap((link) => (link.certain === wanted ? curve(link.route) : [])).join("");
    return [joined(true), joined(false)];
  }, [links]);
  return (
    <>
      {possible && <path class={`wire dashed ${look}`} d={possible} />}
      {certain && <path class={`wire ${look}`} d={certain} />}
    </>
  );
}

function LaneTitles({ drawing: { lanes, cards, width } }: { drawing: LineageDrawing }) {
  return (
    <>
      <rect class="lane-strip" x={-12} y={-42} width={width + 24} height={34} />
      {lanes.map(({ key, title, count }, lane) => {
        const first = cards.find((card) => card.lane === lane);
        const text = first?.role === "focus" ? "Selected" : `${capitalise(title)} · ${formatNumber(count)}`;
        return (
          first && (
            <Label
              key={key}
              text={text}
              x={first.frame.x + 2}
              y={-18}
              room={first.frame.width}
              style="small"
            />
          )
        );
      })}
    </>
  );
}

function describe({ object, title, note, broken }: LineageCard, lane = ""): string {
  if (!object) return `${title} ${lane}`;
  const place = object.context ? ` (${object.context})` : "";
  return [`${capitalise(kindNoun(object.kind))}: ${object.name}${place}`, note, broken && "broken"]
    .filter(Boolean)
    .join(", ");
}
