// The lineage explorer of the exported page. The address names the object shown, so links and Back work.

/**
 * @typedef {object} Item
 * @property {string} id
 * @property {string} kind
 * @property {string} label
 * @property {string | null} parent
 * @property {string | null} usage
 * @property {string} code
 * @property {Link[]} uses
 */
/** @typedef {[id: string, certain: boolean]} Link */

const PAGE = 50;

/** @type {Item[]} */
const items = JSON.parse(document.getElementById("objects")?.textContent ?? "[]");
const byId = new Map(items.map((item) => [item.id, item]));
/** @type {Map<string, Link[]>} */
const users = new Map(items.map((item) => [item.id, []]));
/** @type {Map<string, Link[]>} */
const parts = new Map(items.map((item) => [item.id, []]));
for (const item of items) {
  for (const [id, certain] of item.uses) users.get(id)?.push([item.id, certain]);
  parts.get(item.parent ?? "")?.push([item.id, true]);
}

/**
 * Text is only ever added as text.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number>} properties
 * @param {(Node | string)[]} children
 */
function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/** @param {Link} link */
function card([id, certain]) {
  const item = byId.get(id);
  const note = make("small", {}, `${item?.kind}${certain ? "" : ", possibly"}`);
  const className = certain ? "card" : "card possible";
  return make("li", {}, make("a", { href: `#${id}`, className }, note, make("bdi", {}, item?.label ?? "")));
}

/**
 * A titled list of cards that grows on request.
 * @param {string} title
 * @param {Link[]} all
 */
function column(title, all) {
  // Of two links to one object, the certain one counts.
  const links = [...new Map([...all, ...all.filter(([, certain]) => certain)])];
  const list = make("ul", { className: "cards" });
  const more = make("button", { type: "button" });
  const grow = () => {
    list.append(...links.slice(list.children.length, list.children.length + PAGE).map(card));
    more.textContent = `${links.length - list.children.length} more`;
    more.hidden = list.children.length === links.length;
  };
  more.onclick = grow;
  grow();
  return make("div", {}, make("h3", {}, `${title} `, make("small", {}, `${links.length}`)), list, more);
}

/**
 * All objects of one kind that certain links lead to from an object or its parts.
 * @param {Item} start
 * @param {string} kind
 * @param {(id: string) => Link[] | undefined} next
 * @returns {Link[]}
 */
function reach(start, kind, next) {
  const seen = new Set([start.id]);
  for (const id of seen) for (const [part] of parts.get(id) ?? []) seen.add(part);
  const own = new Set(seen);
  for (const id of seen) for (const [found, certain] of next(id) ?? []) if (certain) seen.add(found);
  return [...seen].filter((id) => !own.has(id) && byId.get(id)?.kind === kind).map((id) => [id, true]);
}

/** @param {Item} item */
function around(item) {
  const about = make("div", { className: "focus" }, make("small", {}, item.kind), make("h3", {}, item.label));
  if (item.usage) about.append(make("p", {}, item.usage));
  if (item.code) about.append(make("pre", { tabIndex: 0 }, item.code));
  const holder = item.parent ? [column("Part of", [[item.parent, true]])] : [];
  const inside = parts.get(item.id) ?? [];
  const origins = reach(item, "source column", (id) => byId.get(id)?.uses);
  const visuals = reach(item, "visual", (id) => users.get(id));
  return [
    make("div", {}, column("Uses", item.uses), column("Source columns behind it", origins)),
    make("div", {}, about, ...holder, ...(inside.length > 0 ? [column("Holds", inside)] : [])),
    make("div", {}, column("Used by", users.get(item.id) ?? []), column("Visuals that need it", visuals)),
  ];
}

/**
 * @param {(item: Item) => boolean} test
 * @returns {Link[]}
 */
const where = (test) => items.filter(test).map((item) => [item.id, true]);

const search = make("input", { type: "search", placeholder: "Search for any object", ariaLabel: "Search" });
const columns = make("div", { className: "columns" });
const section = document.getElementById("lineage");
section?.append(search, columns);

function draw() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const selected = byId.get(location.hash.slice(1));
  if (words.length > 0) {
    const matches = where((item) => words.every((word) => item.label.toLowerCase().includes(word)));
    columns.replaceChildren(column("Matches", matches));
  } else if (selected) {
    columns.replaceChildren(...around(selected));
    section?.scrollIntoView();
  } else {
    const overview = Object.entries({ Sources: "source", Tables: "table", Pages: "page" });
    columns.replaceChildren(
      ...overview.map(([title, kind]) =>
        column(
          title,
          where((item) => item.kind === kind),
        ),
      ),
    );
  }
}

search.oninput = draw;
window.onhashchange = () => {
  search.value = "";
  draw();
};
draw();
