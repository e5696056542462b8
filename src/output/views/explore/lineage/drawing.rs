//! The visible cards as the Lineage view draws them: fields are rows under their table, and visuals
//! are rows under their page.

use std::collections::{BTreeMap, BTreeSet};

use super::visible::{CardKey, CardLink, Lane, VisibleGraph};
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output, string_enum};
use crate::lineage::Graph;
use crate::model::{Kind, Object};
use crate::output::views::ObjectRef;
use crate::output::views::explore::layout::{Block, Frame, Layout, Port, text_width};
use crate::output::views::explore::{count_kinds, pages_of};
use crate::text::{capitalised, count, thousands};

struct Spacing {
    /// The space between two lanes.
    gutter: f32,
    widest_card: f32,
}

/// Around a focus there are many lanes to fit, and in the overview many lines between lanes.
const FOCUS_SPACING: Spacing = Spacing {
    gutter: 38.0,
    widest_card: 232.0,
};
const OVERVIEW_SPACING: Spacing = Spacing {
    gutter: 124.0,
    widest_card: 330.0,
};
const NARROWEST_CARD: f32 = 104.0;

/// What a card needs beside its text: its icon and its padding.
const CARD_PADDING: f32 = 44.0;
const BROKEN_MARK_WIDTH: f32 = 20.0;
/// How wide text in other styles is, where a plain title is 1.
const SMALL_TEXT_SCALE: f32 = 0.92;
const BOLD_TEXT_SCALE: f32 = 1.06;
/// A note is small text, with some space before it.
const NOTE_SPACING_SCALE: f32 = 1.15;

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
    /// One of the weaker links of a crowded overview, drawn only when its path is lit.
    pub minor: bool,
    pub route: Vec<[f32; 2]>,
}

impl LineageDrawing {
    pub(super) fn new(cx: &WorkspaceContext, visible: &VisibleGraph) -> Self {
        let cards = Cards::new(cx, visible);
        let layout = cards.lay_out(&visible.links);

        // The layout numbers its wires in the order of the links, and of the legs of each.
        let mut routes = (0..).map(|wire| layout.route(wire));
        let mut links = Vec::new();
        for link in &visible.links {
            links.push(LineageLink {
                from: cards.positions[&link.from],
                to: cards.positions[&link.to],
                through: link.through.map(|card| cards.positions[&card]),
                certain: link.certain,
                minor: link.minor,
                route: routes.by_ref().take(legs(link).len()).flatten().collect(),
            });
        }

        let graph = &cx.lineage.graph;
        let with_frame = |(port, card)| LineageCard {
            frame: layout.row(port),
            ..card
        };
        Self {
            width: layout.width(),
            height: layout.height(),
            lanes: visible
                .lanes
                .iter()
                .map(|lane| describe_lane(graph, lane))
                .collect(),
            blocks: (0..cards.blocks.len())
                .map(|block| layout.block(block))
                .collect(),
            cards: cards.cards.into_iter().map(with_frame).collect(),
            links,
        }
    }
}

impl LineageCard {
    /// A card with only a title, and no place yet.
    fn new(role: CardRole, lane: usize, title: String) -> Self {
        Self {
            role,
            lane,
            frame: Frame::default(),
            object: None,
            title,
            detail: None,
            note: None,
            broken: false,
        }
    }

    fn width(&self) -> f32 {
        let small_width = |text: &Option<String>| {
            text_width(text.as_deref().unwrap_or_default()) * SMALL_TEXT_SCALE
        };

        let mut first_line = text_width(&self.title);
        if matches!(self.role, CardRole::Heading | CardRole::Focus) {
            first_line *= BOLD_TEXT_SCALE;
        }
        first_line += small_width(&self.note) * NOTE_SPACING_SCALE;
        if self.broken {
            first_line += BROKEN_MARK_WIDTH;
        }
        (first_line.max(small_width(&self.detail)) + CARD_PADDING).round()
    }

    fn height(&self) -> f32 {
        if self.detail.is_some() {
            TWO_LINES
        } else {
            ONE_LINE
        }
    }
}

/// The wires that draw a link: two if it passes through a query's card, and otherwise one.
fn legs(link: &CardLink) -> Vec<(CardKey, CardKey)> {
    match link.through {
        Some(query) => vec![(link.from, query), (query, link.to)],
        None => vec![(link.from, link.to)],
    }
}

/// A lane is named for the kind of object that it holds most of.
fn describe_lane(graph: &Graph, lane: &Lane) -> LineageLane {
    let objects = lane.shown.iter().chain(&lane.more).copied();
    let (kind, count) = commonest_kind(graph, objects).unwrap_or((Kind::Table, 0));
    LineageLane {
        key: lane.key.clone(),
        title: plural(kind),
        count,
    }
}

fn plural(kind: Kind) -> String {
    count(0, kind.noun()).split_off("0 ".len())
}

fn commonest_kind(graph: &Graph, objects: impl Iterator<Item = Object>) -> Option<(Kind, usize)> {
    count_kinds(graph, objects)
        .into_iter()
        .max_by_key(|(_, amount)| *amount)
}

/// The cards, gathered into blocks, before they are laid out.
struct Cards<'a> {
    cx: &'a WorkspaceContext<'a>,
    focus: Option<Object>,
    blocks: Vec<Block>,
    /// Each with its row in a block.
    cards: Vec<(Port, LineageCard)>,
    /// Positions in `cards`.
    positions: BTreeMap<CardKey, usize>,
}

impl<'a> Cards<'a> {
    fn new(cx: &'a WorkspaceContext<'a>, visible: &VisibleGraph) -> Self {
        let mut cards = Self {
            cx,
            focus: visible.focus,
            blocks: Vec::new(),
            cards: Vec::new(),
            positions: BTreeMap::new(),
        };
        for (index, lane) in visible.lanes.iter().enumerate() {
            for (first, rows) in cards.groups(&lane.shown) {
                cards.add_group(index, first, &rows);
            }
            if !lane.more.is_empty() {
                cards.add_more_card(index, &lane.more);
            }
        }
        cards
    }

    fn lay_out(&self, links: &[CardLink]) -> Layout {
        let spacing = if self.focus.is_some() {
            FOCUS_SPACING
        } else {
            OVERVIEW_SPACING
        };
        let mut blocks = self.blocks.clone();
        for block in &mut blocks {
            block.width = block.width.clamp(NARROWEST_CARD, spacing.widest_card);
        }

        let port = |card: CardKey| self.cards[self.positions[&card]].0;
        let wires: Vec<_> = links
            .iter()
            .flat_map(legs)
            .map(|(from, to)| (port(from), port(to)))
            .collect();

        let mut layout = Layout::new(blocks, &wires, spacing.gutter);
        if self.focus.is_none() {
            layout.centre_lanes();
        }
        layout
    }

    /// Each heading with its rows. An object that stands alone is a heading without rows.
    fn groups(&self, objects: &[Object]) -> BTreeMap<Object, BTreeSet<Object>> {
        let headings: BTreeSet<_> = objects
            .iter()
            .filter_map(|object| self.heading_of(*object))
            .collect();

        let mut groups: BTreeMap<Object, BTreeSet<Object>> = BTreeMap::new();
        for &object in objects {
            if !headings.contains(&object)
                && let Some(heading) = self.heading_of(object)
            {
                groups.entry(heading).or_default().insert(object);
            } else {
                groups.entry(object).or_default();
            }
        }
        groups
    }

    /// What an object is a row of. Models and reports are headings only in the overview.
    fn heading_of(&self, object: Object) -> Option<Object> {
        let parent = self.cx.lineage.graph.node(object).parent?;
        let Some(focus) = self.focus else {
            return Some(parent);
        };
        let stands_alone =
            object == focus || matches!(parent, Object::Model(_) | Object::Report(_));
        (!stands_alone).then_some(parent)
    }

    fn add_group(&mut self, lane: usize, first: Object, rows: &BTreeSet<Object>) {
        // A report's pages keep their order. The layout may reorder other rows under their heading.
        let pinned_rows = match rows.first() {
            Some(Object::Page(_)) => rows.len(),
            _ => 0,
        };
        self.blocks.push(Block {
            lane,
            pinned: 1 + pinned_rows,
            ..Block::default()
        });

        let role = if !rows.is_empty() {
            CardRole::Heading
        } else if self.focus == Some(first) {
            CardRole::Focus
        } else {
            CardRole::Single
        };
        self.add_object(lane, first, role);
        for &row in rows {
            self.add_object(lane, row, CardRole::Row);
        }
    }

    fn add_more_card(&mut self, lane: usize, objects: &[Object]) {
        self.blocks.push(Block {
            lane,
            last: true,
            ..Block::default()
        });

        let title = format!("+{} more", thousands(objects.len() as u64));
        let mut card = LineageCard::new(CardRole::More, lane, title);
        let visuals = objects
            .iter()
            .copied()
            .filter(|object| matches!(object, Object::Visual(_)));
        let pages = pages_of(visuals).len();
        if pages > 0 {
            card.note = Some(format!("on {}", count(pages, "page")));
        }
        self.add_to_last_block(None, card);
    }

    fn add_object(&mut self, lane: usize, object: Object, role: CardRole) {
        let reference = ObjectRef::new(&self.cx.lineage.graph, object);
        let mut card = LineageCard::new(role, lane, reference.name.clone());

        let is_overview = self.focus.is_none();
        match (role, is_overview) {
            (CardRole::Heading, _) => card.detail = self.container_name(object),
            (CardRole::Row, true) => card.note = self.contents(object),
            (CardRole::Row, false) => {}
            (_, true) => card.detail = self.contents(object),
            (_, false) => {
                let kind = || capitalised(reference.kind.noun());
                card.detail = Some(reference.context.clone().unwrap_or_else(kind));
            }
        }

        card.broken = role != CardRole::Heading && self.cx.lineage.is_broken(object);
        card.object = Some(reference);
        self.add_to_last_block(Some(object), card);
    }

    /// The name of what holds an object, unless that is the only model or the only report.
    fn container_name(&self, object: Object) -> Option<String> {
        let graph = &self.cx.lineage.graph;
        let parent = graph.node(object).parent?;
        let is_one_of_several = match parent {
            Object::Model(_) => self.cx.workspace.models.len() > 1,
            Object::Report(_) => self.cx.workspace.reports.len() > 1,
            _ => true,
        };
        is_one_of_several.then(|| graph.node(parent).name.clone())
    }

    /// What an object mostly holds, such as "12 columns", or "SQL Server · 3 source tables".
    fn contents(&self, object: Object) -> Option<String> {
        let graph = &self.cx.lineage.graph;
        let mut parts = Vec::new();
        if let Object::Source(source) = object {
            let connector = self.cx.lineage.m[source].connector_name();
            if connector != graph.node(object).name {
                parts.push(connector.to_owned());
            }
        }
        if let Some((kind, amount)) = commonest_kind(graph, graph.children(object).iter().copied())
        {
            parts.push(count(amount, kind.noun()));
        }
        (!parts.is_empty()).then(|| parts.join(" · "))
    }

    fn add_to_last_block(&mut self, object: Option<Object>, card: LineageCard) {
        let block = self.blocks.len() - 1;
        let Block { rows, width, .. } = &mut self.blocks[block];
        let port = Port {
            block,
            row: rows.len(),
        };
        rows.push(card.height());
        *width = width.max(card.width());

        let key = CardKey {
            lane: card.lane,
            object,
        };
        self.positions.insert(key, self.cards.len());
        self.cards.push((port, card));
    }
}
