// The lineage explorer of the exported page. The address names the object shown, so links and Back work.

/**
 * `explorer.rs` writes these, and has worked out every answer in them.
 * @typedef {object} Item
 * @property {string} id
 * @property {string} kind
 * @property {string} label
 * @property {string} [file]
 * @property {string | null} parent
 * @property {string | null} usage
 * @property {string} code
 * @property {Link[]} uses
 * @property {number} [sourceColumns] A position in `sourceColumnSets`.
 * @property {number} [brokenVisuals] A position in `visualSets`.
 */
/** @typedef {[id: string, certain: boolean]} Link */
/** @typedef {[items: number[], includedSets: number[]]} ItemSet */

const CARDS_AT_ONCE = 50;

/** @type {{ items: Item[], sourceColumnSets: ItemSet[], visualSets: ItemSet[] }} */
const { items, sourceColumnSets, visualSets } = JSON.parse(
  document.getElementById("objects")?.textContent ?? "{}",
);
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

/** @param {Item} item */
function caption(item) {
  return item.file ? `${item.kind} in ${item.file}` : item.kind;
}

/** @param {Link} link */
function card([id, certain]) {
  const item = byId.get(id);
  const note = make("small", {}, `${item ? caption(item) : ""}${certain ? "" : ", possibly"}`);
  const className = certain ? "card" : "card possible";
  return make("li", {}, make("a", { href: `#${id}`, className }, note, make("bdi", {}, item?.label ?? "")));
}

/**
 * A titled list of cards that grows on request.
 * @param {string} title
 * @param {Link[]} links
 */
function column(title, links) {
  const list = make("ul", { className: "cards" });
  const more = make("button", { type: "button" });
  const grow = () => {
    list.append(...links.slice(list.children.length, list.children.length + CARDS_AT_ONCE).map(card));
    more.textContent = `${links.length - list.children.length} more`;
    more.hidden = list.children.length === links.length;
  };
  more.onclick = grow;
  grow();
  return make("div", {}, make("h3", {}, `${title} `, make("small", {}, `${links.length}`)), list, more);
}

/**
 * The items of one stored answer. To keep the page small, answers store the parts that they have in common once.
 * @param {ItemSet[]} sets
 * @param {number | undefined} position
 * @returns {Link[]}
 */
function unpack(sets, position) {
  const included = new Set(position === undefined ? [] : [position]);
  const members = new Set();
  for (const set of included) {
    const [own, others] = sets[set] ?? [[], []];
    for (const item of own) members.add(item);
    for (const other of others) included.add(other);
  }
  return items.filter((_, item) => members.has(item)).map((item) => [item.id, true]);
}

/** @param {Item} item */
function around(item) {
  const about = make("div", { className: "focus" }, make("small", {}, caption(item)));
  about.append(make("h3", {}, item.label));
  if (item.usage) about.append(make("p", {}, item.usage));
  if (item.code) about.append(make("pre", { tabIndex: 0 }, item.code));

  const middle = make("div", {}, about);
  const inside = parts.get(item.id) ?? [];
  if (item.parent) middle.append(column("Part of", [[item.parent, true]]));
  if (inside.length > 0) middle.append(column("Holds", inside));

  const origins = column("Source columns behind it", unpack(sourceColumnSets, item.sourceColumns));
  const visuals = column("Visuals certain to break without it", unpack(visualSets, item.brokenVisuals));
  return [
    make("div", {}, column("Uses", item.uses), origins),
    middle,
    make("div", {}, column("Used by", users.get(item.id) ?? []), visuals),
  ];
}

/**
 * @param {(item: Item) => boolean} test
 * @returns {Link[]}
 */
const linksWhere = (test) => items.filter(test).map((item) => [item.id, true]);

const search = make("input", { type: "search", placeholder: "Search for any object", ariaLabel: "Search" });
const columns = make("div", { className: "columns" });
const section = document.getElementById("lineage");
section?.append(search, columns);

function draw() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  const selected = byId.get(location.hash.slice(1));
  if (words.length > 0) {
    const matches = linksWhere((item) => words.every((word) => item.label.toLowerCase().includes(word)));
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
          linksWhere((item) => item.kind === kind),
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
