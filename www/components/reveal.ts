/** Scrolls an element into sight within the frame. `scrollIntoView` would scroll the host's page too. */
export function reveal(element: Element | null): void {
  if (!element) return;
  for (let box = element.parentElement; box; box = box.parentElement) {
    const [inner, outer] = [element.getBoundingClientRect(), box.getBoundingClientRect()];
    const hidden = inner.top < outer.top || inner.bottom > outer.bottom;
    if (hidden) box.scrollTop += inner.top - outer.top - Math.max(0, outer.height - inner.height) / 2;
  }
}
