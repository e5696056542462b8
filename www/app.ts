/** The page around the element. It owns what an embedded element must leave alone: address, title and keys. */
import "./element";

const PRODUCT = document.title;
const SEARCH_KEY = "/";
const app = document.createElement("pbix-preflight");

/** The fragment holds the view and the selection. An id is a hash, so no name from a file enters the history. */
function fragment(): string {
  const [view, select] = [app.getAttribute("view"), app.getAttribute("select")];
  return new URLSearchParams({ view: view ?? "verdict", ...(select && { select }) }).toString();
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
document.body.append(app);
app.warm();
app.addEventListener("preflight-result", showTitle);
new MutationObserver(followApp).observe(app, { attributeFilter: ["view", "select", "verdict"] });
addEventListener("popstate", followAddress);
addEventListener("keydown", searchOnSlash);
