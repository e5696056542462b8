import { formatNumber } from "../format";
import { Icon, type IconName } from "./icon";

export type Segment<T> = { value: T; label: string; icon?: IconName; count?: number };

type Props<T> = { label: string; options: readonly Segment<T>[]; value: T; onChange: (value: T) => void };

/** A choice of one among a few, such as the tabs of a view. */
export function Segmented<T extends string>({ label, options, value, onChange }: Props<T>) {
  return (
    <fieldset class="segmented" aria-label={label}>
      {options.map((option) => (
        <button
          key={option.value}
          type="button"
          aria-pressed={option.value === value}
          onClick={() => onChange(option.value)}
        >
          {option.icon && <Icon name={option.icon} />}
          {option.label}{" "}
          {option.count !== undefined && <span class="count">{formatNumber(option.count)}</span>}
        </button>
      ))}
    </fieldset>
  );
}
