//! A slice as the Lineage view draws it: fields are rows under their table, and visuals under their page.

use std::collections::{BTreeMap, BTreeSet};

use super::slice::{Lane, Link, Seat, Slice};
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output, string_enum};
use crate::lineage::Graph;
use crate::model::{Kind, Object};
use crate::output::views::ObjectRef;
use crate::output::views::explore::layout::{Block, Frame, Layout, Port, text_width};
use crate::output::views::explore::{is_broken, pages_of, plural, tally};
use crate::text::{capitalised, count, thousands};

/// The space between lanes, and the widest card. A slice has many lanes to fit; the overview has many lines.
const SLICE: (f32, f32) = (38.0, 232.0);
const OVERVIEW: (f32, f32) = (124.0, 330.0);
const NARROWEST: f32 = 104.0;
/// What a card needs beside its text: its icon and its padding.
const CARD_PADDING: f32 = 44.0;
/// The height of a card with one line of text, and with two.
const ONE_LINE: f32 = 30.0;
const TWO_LINES: f32 = 46.0;

#[apply(json_output)]
pub(crate) struct LineageDrawing {
    pub width: f32,
    pub height: f32,
    pub lanes: Vec<LineageLane>,
    /// The outline of each group of cards.
    pub blocks: Vec<Frame>,
    pub cards: Vec<LineageCard>,
    pub links: Vec<LineageLink>,
}

#[apply(json_output)]
pub(crate) struct LineageLane {
    pub key: String,
    pub title: String,
    pub count: usize,
}

#[apply(json_output)]
pub(crate) struct LineageCard {
    pub role: CardRole,
    pub lane: usize,
    pub frame: Frame,
    /// A "more" card has none.
    pub object: Option<ObjectRef>,
    pub title: String,
    /// A second line.
    pub detail: Option<String>,
    /// A count at the end of the first line.
    pub note: Option<String>,
    pub broken: bool,
}

#[apply(string_enum)]
pub(crate) enum CardRole {
    Focus,
    /// The table, page or source of the rows below it.
    Heading,
    Row,
    Single,
    More,
}

/// Its ends are positions in [`LineageDrawing::cards`].
#[apply(json_output)]
pub(crate) struct LineageLink {
    pub from: usize,
    pub to: usize,
    pub through: Option<usize>,
    pub certain: bool,
    /// One of the weaker ties of a crowded overview, drawn only when its path is lit.
    pub minor: bool,
    pub route: Vec<[f32; 2]>,
}

impl LineageDrawing {
    pub(super) fn new(cx: &WorkspaceContext, slice: &Slice) -> Self {
        let mut board = Board {
            cx,
            focus: slice.focus,
            blocks: Vec::new(),
            cards: Vec::new(),
            seats: BTreeMap::new(),
        };
        for (index, lane) in slice.lanes.iter().enumerate() {
            board.add_lane(index, lane);
        }
        let Board {
            mut blocks,
            cards,
            seats,
            ..
        } = board;
        let (gutter, widest) = if slice.focus.is_some() {
            SLICE
        } else {
            OVERVIEW
        };
        blocks
            .iter_mut()
            .for_each(|block| block.width = block.width.clamp(NARROWEST, widest));
        let port = |seat: Seat| cards[seats[&seat]].0;
        let wires = slice
            .links
            .iter()
            .flat_map(legs)
            .map(|(from, to)| (port(from), port(to)));
        let block_count = blocks.len();
        let mut layout = Layout::new(blocks, &wires.collect::<Vec<_>>(), gutter);
        if slice.focus.is_none() {
            layout.centre_lanes();
        }

        let mut routes = (0..).map(|wire| layout.route(wire));
        let link = |link: &Link| LineageLink {
            from: seats[&link.from],
            to: seats[&link.to],
            through: link.through.map(|seat| seats[&seat]),
            certain: link.certain,
            minor: link.minor,
            route: routes.by_ref().take(legs(link).len()).flatten().collect(),
        };
        Self {
            width: layout.width(),
            height: layout.height(),
            lanes: slice
                .lanes
                .iter()
                .map(|lane| describe_lane(&cx.lineage.graph, lane))
                .collect(),
            blocks: (0..block_count).map(|block| layout.block(block)).collect(),
            links: slice.links.iter().map(link).collect(),
            cards: cards
                .into_iter()
                .map(|(port, card)| LineageCard {
                    frame: layout.row(port),
                    ..card
                })
                .collect(),
        }
    }
}

impl LineageCard {
    fn width(&self) -> f32 {
        let small =
            |text: &Option<String>| text.as_deref().map_or(0.0, |text| text_width(text) * 0.92);
        let flag = if self.broken { 20.0 } else { 0.0 };
        let bold = if matches!(self.role, CardRole::Heading | CardRole::Focus) {
            1.06
        } else {
            1.0
        };
        let first_line = text_width(&self.title) * bold + small(&self.note) * 1.15 + flag;
        (first_line.max(small(&self.detail)) + CARD_PADDING).round()
    }
}

fn legs(link: &Link) -> Vec<(Seat, Seat)> {
    link.through.map_or(vec![(link.from, link.to)], |query| {
        vec![(link.from, query), (query, link.to)]
    })
}

/// A lane goes by the kind of object that it holds most of.
fn describe_lane(graph: &Graph, lane: &Lane) -> LineageLane {
    let (kind, count) =
        commonest(graph, lane.shown.iter().chain(&lane.more)).unwrap_or((Kind::Table, 0));
    LineageLane {
        key: lane.key.clone(),
        title: plural(kind),
        count,
    }
}

fn commonest<'a>(
    graph: &Graph,
    objects: impl Iterator<Item = &'a Object>,
) -> Option<(Kind, usize)> {
    tally(graph, objects.copied())
        .into_iter()
        .max_by_key(|(_, amount)| *amount)
}

/// The cards, gathered into blocks, before they have places.
struct Board<'a> {
    cx: &'a WorkspaceContext<'a>,
    focus: Option<Object>,
    blocks: Vec<Block>,
    cards: Vec<(Port, LineageCard)>,
    seats: BTreeMap<Seat, usize>,
}

impl Board<'_> {
    fn add_lane(&mut self, index: usize, lane: &Lane) {
        let headings: BTreeSet<Object> = lane
            .shown
            .iter()
            .filter_map(|object| self.heading(*object))
            .collect();
        let mut groups: BTreeMap<Object, Vec<Object>> = BTreeMap::new();
        for &object in &lane.shown {
            match self.heading(object).filter(|_| !headings.contains(&object)) {
                Some(heading) => groups.entry(heading).or_default().push(object),
                None => drop(groups.entry(object).or_default()),
            }
        }
        for (first, mut rows) in groups {
            // A report's pages keep their order.
            let pinned = if matches!(rows.first(), Some(Object::Page(_))) {
                1 + rows.len()
            } else {
                1
            };
            self.blocks.push(Block {
                lane: index,
                pinned,
                ..Block::default()
            });
            let single = if self.focus == Some(first) {
                CardRole::Focus
            } else {
                CardRole::Single
            };
            self.add_object(
                first,
                if rows.is_empty() {
                    single
                } else {
                    CardRole::Heading
                },
            );
            rows.sort();
            rows.into_iter()
                .for_each(|row| self.add_object(row, CardRole::Row));
        }
        if !lane.more.is_empty() {
            self.blocks.push(Block {
                lane: index,
                last: true,
                ..Block::default()
            });
            let pages = pages_of(
                lane.more
                    .iter()
                    .copied()
                    .filter(|object| matches!(object, Object::Visual(_))),
            )
            .len();
            let card = LineageCard {
                note: (pages > 0).then(|| format!("on {}", count(pages, "page"))),
                ..self.blank(
                    CardRole::More,
                    format!("+{} more", thousands(lane.more.len() as u64)),
                )
            };
            self.add(None, card);
        }
    }

    /// What an object is a row of, unless it stands alone.
    fn heading(&self, object: Object) -> Option<Object> {
        let parent = self
            .cx
            .lineage
            .graph
            .node(object)
            .parent
            .filter(|_| self.focus != Some(object))?;
        let at_top = matches!(parent, Object::Model(_) | Object::Report(_));
        (!at_top || self.focus.is_none()).then_some(parent)
    }

    fn add_object(&mut self, object: Object, role: CardRole) {
        let reference = ObjectRef::new(&self.cx.lineage.graph, object);
        let detail = match role {
            CardRole::Row => None,
            CardRole::Heading => self.home(object),
            _ if self.focus.is_none() => self.contents(object),
            _ => reference
                .context
                .clone()
                .or_else(|| Some(capitalised(reference.kind.noun()))),
        };
        let card = LineageCard {
            detail,
            note: self
                .contents(object)
                .filter(|_| self.focus.is_none() && role == CardRole::Row),
            broken: role != CardRole::Heading && is_broken(self.cx, object),
            object: Some(reference.clone()),
            ..self.blank(role, reference.name)
        };
        self.add(Some(object), card);
    }

    /// The source, model or report that holds an object, where there is more than one that might.
    fn home(&self, object: Object) -> Option<String> {
        let WorkspaceContext {
            workspace, lineage, ..
        } = *self.cx;
        let parent = lineage.graph.node(object).parent?;
        let in_doubt = match parent {
            Object::Model(_) => workspace.models.len() > 1,
            Object::Report(_) => workspace.reports.len() > 1,
            _ => true,
        };
        in_doubt.then(|| lineage.graph.node(parent).name.clone())
    }

    /// How many it holds of the kind of object that it holds most of, after a source's connector.
    fn contents(&self, object: Object) -> Option<String> {
        let graph = &self.cx.lineage.graph;
        let amount = commonest(graph, graph.children(object).iter())
            .map(|(kind, amount)| count(amount, kind.noun()));
        let Object::Source(source) = object else {
            return amount;
        };
        let connector = self.cx.lineage.m[source].connector_name();
        let connector = (connector != graph.node(object).name).then(|| connector.to_owned());
        connector
            .into_iter()
            .chain(amount)
            .reduce(|first, second| format!("{first} · {second}"))
    }

    fn blank(&self, role: CardRole, title: String) -> LineageCard {
        let lane = self.blocks.last().map_or(0, |block| block.lane);
        let frame = Frame::default();
        LineageCard {
            role,
            lane,
            frame,
            object: None,
            title,
            detail: None,
            note: None,
            broken: false,
        }
    }

    /// Adds a card to the last block.
    fn add(&mut self, object: Option<Object>, card: LineageCard) {
        let block = self.blocks.len() - 1;
        let Block { rows, width, .. } = &mut self.blocks[block];
        *width = width.max(card.width());
        rows.push(if card.detail.is_some() {
            TWO_LINES
        } else {
            ONE_LINE
        });
        self.seats.insert(
            Seat {
                lane: card.lane,
                object,
            },
            self.cards.len(),
        );
        self.cards.push((
            Port {
                block,
                row: rows.len() - 1,
            },
            card,
        ));
    }
}
