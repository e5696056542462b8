import { ICON_PATHS, type IconName } from "../components/icon";
import type { Frame } from "../generated/engine.js";
import { Label, useTextWidth } from "./label";

const TEXT_LEFT = 32;
const PADDING = 10;
const ICON = 16;

type Props = {
  frame: Frame;
  icon: IconName;
  /** A CSS colour for the icon, and for the tint of a heading. */
  colour: string;
  title: string;
  detail?: string | null;
  note?: string | null;
  /** An icon at the end of the first line. */
  flag?: IconName | undefined;
  /** All that the card says, uncut: its tooltip and its name for a screen reader. */
  description: string;
  strong?: boolean;
  /** It is drawn inside a block, and has no outline of its own. */
  inset?: boolean;
  class?: string;
  /** The one card of a diagram that Tab stops at. */
  entry: boolean;
  onClick: () => void;
  /** The pointer or the keyboard has come to it, or left. */
  onAttention: (has: boolean) => void;
};

/** A card of a diagram. */
export function DiagramNode(props: Props) {
  const { frame, icon, colour, title, detail, note, flag, description, strong, inset, entry, onAttention } =
    props;
  const { x, y, width, height } = frame;
  const widthOf = useTextWidth();
  const edge = inset ? 2 : 0;
  const line = height / 2 - (detail ? 8 : 0);
  const right = width - PADDING - (flag ? ICON + 4 : 0);
  const noteWidth = note ? widthOf(note, "small") + 8 : 0;
  return (
    // biome-ignore lint/a11y/useSemanticElements: SVG has no button. The diagram handles the keys.
    <g
      class={`node ${props.class ?? ""}`}
      transform={`translate(${x} ${y})`}
      style={{ color: colour }}
      role="button"
      tabindex={entry ? 0 : -1}
      onClick={props.onClick}
      onPointerEnter={() => onAttention(true)}
      onPointerLeave={() => onAttention(false)}
      onFocusIn={(event) => onAttention(event.currentTarget.matches(":focus-visible"))}
      onFocusOut={() => onAttention(false)}
    >
      <title>{description}</title>
      <rect class="node-area" width={width} height={height} />
      <rect
        class="node-box"
        x={edge}
        y={edge}
        width={width - 2 * edge}
        height={height - 2 * edge}
        rx={8 - edge}
      />
      <path class="icon" d={ICON_PATHS[icon]} transform={`translate(${PADDING} ${line - ICON / 2})`} />
      <Label
        text={title}
        x={TEXT_LEFT}
        y={line + 4.5}
        room={right - TEXT_LEFT - noteWidth}
        style={strong ? "strong" : "name"}
      />
      {detail && (
        <Label text={detail} x={TEXT_LEFT} y={line + 21} room={width - TEXT_LEFT - PADDING} style="small" />
      )}
      {note && <Label text={note} x={right} y={line + 4.5} room={noteWidth} style="small" atEnd />}
      {flag && (
        <path
          class={`icon flag-${flag}`}
          d={ICON_PATHS[flag]}
          transform={`translate(${right + 4} ${line - ICON / 2})`}
        />
      )}
    </g>
  );
}
