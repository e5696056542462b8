import type { ComponentChildren } from "preact";
import { Icon, type IconName } from "./icon";

type Props = {
  icon?: IconName;
  /** The name of a button that shows only its icon. */
  label?: string;
  variant?: "primary" | "quiet";
  pressed?: boolean;
  disabled?: boolean;
  submit?: boolean;
  onClick?: () => void;
  children?: ComponentChildren;
};

export function Button({ icon, label, variant, pressed, disabled, submit, onClick, children }: Props) {
  return (
    <button
      type={submit ? "submit" : "button"}
      class={`button ${variant ?? ""} ${children ? "" : "icon-only"}`}
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      disabled={disabled}
      onClick={() => onClick?.()}
    >
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}
