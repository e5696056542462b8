/**
 * The page around the element. It owns what an embedded element must leave alone: the address, the
 * title and the keyboard shortcuts.
 */
import "./element";

const PRODUCT = document.title;
const SEARCH_KEY = "/";
const app = document.createElement("pbix-preflight");

/** The view and the selection. An id is a hash, so no name from a file enters the history. */
function fragment(): string {
  const parameters = new URLSearchParams({ view: app.getAttribute("view") ?? "verdict" });
  const select = app.getAttribute("select");
  if (select) parameters.set("select", select);
  return parameters.toString();
}

function followAddress(): void {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const select = wanted.get("select");
  app.setAttribute("view", wanted.get("view") ?? "verdict");
  if (select) app.setAttribute("select", select);
  else app.removeAttribute("select");
}

function showTitle(): void {
  document.title = [app.caption, PRODUCT].filter(Boolean).join(" · ");
}

function followApp(): void {
  showTitle();

  const shown = location.hash.slice(1) || "view=verdict";
  if (shown === fragment()) return;

  // Only moves within an open file are steps that the Back button retraces.
  if (app.hasAttribute("verdict")) history.pushState(null, "", `#${fragment()}`);
  else history.replaceState(null, "", `#${fragment()}`);
}

function searchOnSlash(event: KeyboardEvent): void {
  const [target] = event.composedPath();
  const typing = target instanceof Element && target.matches("input:not([type=checkbox]), textarea, select");
  if (event.key !== SEARCH_KEY || typing || event.ctrlKey || event.metaKey) return;

  event.preventDefault();
  app.focusSearch();
}

followAddress();
app.setAttribute("search-key", SEARCH_KEY);
app.warm();
document.body.append(app);

app.addEventListener("preflight-result", showTitle);
new MutationObserver(followApp).observe(app, { attributeFilter: ["view", "select", "verdict"] });
addEventListener("popstate", followAddress);
addEventListener("keydown", searchOnSlash);
