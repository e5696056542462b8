import { Icon } from "./icon";

/** A link to documentation. Its address comes from the engine's own facts, never from a file. */
export function DocLink({ url, children }: { url: string; children: string }) {
  return (
    <a class="doc-link" href={url} target="_blank" rel="noreferrer">
      {children} <Icon name="external" size={12} />
    </a>
  );
}
