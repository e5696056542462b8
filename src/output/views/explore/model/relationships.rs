//! The relationship diagram: which tables and relationships it shows.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use super::placement::{Placement, TableLink, card_width};
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_input, json_output};
use crate::model::{Cardinality, Direction, ModelId, Object, ObjectId, StorageMode, TableId};
use crate::output::views::ObjectRef;
use crate::output::views::explore::layout::{Frame, Route};
use crate::output::views::explore::{model_of, object_of};

const MOST_TABLES: usize = 60;
const MOST_LINES: usize = 150;

#[apply(json_input)]
pub(crate) struct RelationshipsRequest {
    pub model: ObjectId,
    /// A model with too many tables shows those nearest to this object.
    pub around: Option<ObjectId>,
}

#[apply(json_output)]
#[derive(Default)]
pub(crate) struct RelationshipDrawing {
    pub width: f32,
    pub height: f32,
    pub tables: Vec<TableCard>,
    pub lines: Vec<RelationshipLine>,
    /// Where the tables without relationships begin, if others lie above them.
    pub loose_top: Option<f32>,
    pub tables_left_out: usize,
    pub lines_left_out: usize,
    /// They are never drawn.
    pub auto_date_tables: usize,
}

#[apply(json_output)]
pub(crate) struct TableCard {
    pub object: ObjectRef,
    pub frame: Frame,
    pub hidden: bool,
    pub mode: Option<StorageMode>,
    pub rows: Option<u64>,
    pub columns: usize,
    pub measures: usize,
}

/// `from` and `to` are positions in [`RelationshipDrawing::tables`]. The `to` table filters the
/// other.
#[apply(json_output)]
pub(crate) struct RelationshipLine {
    pub object: ObjectRef,
    pub from: usize,
    pub to: usize,
    pub cardinality: Cardinality,
    pub both_ways: bool,
    pub active: bool,
    /// From the `to` table.
    pub route: Vec<[f32; 2]>,
}

impl RelationshipDrawing {
    pub fn new(cx: &WorkspaceContext, request: &RelationshipsRequest) -> Self {
        let workspace = cx.workspace;
        let graph = &cx.lineage.graph;
        let Some(model) = model_of(graph, request.model) else {
            return Self::default();
        };

        let all_tables: Vec<TableId> = workspace
            .tables(model)
            .filter(|(_, table)| !table.is_auto_date())
            .map(|(id, _)| id)
            .collect();
        let all_links = links_among(cx, model, &all_tables);

        let around = object_of(graph, request.around).and_then(Object::table);
        let tables = tables_to_draw(&all_tables, &all_links, around);
        let mut links = links_among(cx, model, &tables);
        links.truncate(MOST_LINES);

        let widths: Vec<f32> = tables
            .iter()
            .map(|id| card_width(&workspace[*id].name))
            .collect();
        let Placement {
            frames,
            routes,
            loose_top,
        } = Placement::new(&widths, &links);
        Self {
            width: frames
                .iter()
                .map(|frame| frame.x + frame.width)
                .fold(0.0, f32::max),
            height: frames
                .iter()
                .map(|frame| frame.y + frame.height)
                .fold(0.0, f32::max),
            loose_top,
            tables_left_out: all_tables.len() - tables.len(),
            lines_left_out: all_links.len() - links.len(),
            auto_date_tables: workspace[model].tables.len() - all_tables.len(),
            tables: tables
                .into_iter()
                .zip(frames)
                .map(|(id, frame)| card(cx, id, frame))
                .collect(),
            lines: links
                .into_iter()
                .zip(routes)
                .map(|(link, route)| line(cx, link, route))
                .collect(),
        }
    }
}

fn card(cx: &WorkspaceContext, id: TableId, frame: Frame) -> TableCard {
    let table = &cx.workspace[id];
    TableCard {
        object: ObjectRef::new(&cx.lineage.graph, id),
        frame,
        hidden: table.hidden,
        mode: table.mode(),
        rows: table.rows,
        columns: table.columns.len(),
        measures: table.measures.len(),
    }
}

fn line(cx: &WorkspaceContext, link: TableLink, route: Route) -> RelationshipLine {
    let relationship = &cx.workspace[link.id];
    RelationshipLine {
        object: ObjectRef::new(&cx.lineage.graph, link.id),
        from: link.from,
        to: link.to,
        cardinality: relationship.cardinality,
        both_ways: relationship.cross_filter == Direction::Both,
        active: !relationship.inactive,
        route,
    }
}

/// The relationships between two different tables of a list.
fn links_among(cx: &WorkspaceContext, model: ModelId, tables: &[TableId]) -> Vec<TableLink> {
    let positions: HashMap<TableId, usize> = tables.iter().copied().zip(0..).collect();
    let position_of = |name: &str| {
        positions
            .get(&cx.lineage.names.table(model, name)?)
            .copied()
    };

    let mut links = Vec::new();
    for (id, relationship) in cx.workspace.relationships(model) {
        if let Some(from) = position_of(&relationship.from.table)
            && let Some(to) = position_of(&relationship.to.table)
            && from != to
        {
            links.push(TableLink { id, from, to });
        }
    }
    links
}

/// The tables nearest to `around`, and then those around the tables with the most relationships.
/// They are given in the model's order.
fn tables_to_draw(
    tables: &[TableId],
    links: &[TableLink],
    around: Option<TableId>,
) -> Vec<TableId> {
    let mut neighbours = vec![Vec::new(); tables.len()];
    for link in links {
        neighbours[link.from].push(link.to);
        neighbours[link.to].push(link.from);
    }

    let mut starts: Vec<usize> = (0..tables.len()).collect();
    starts.sort_by_key(|table| Reverse((Some(tables[*table]) == around, neighbours[*table].len())));
    let mut starts = starts.into_iter();

    // A breadth-first search, which takes the next start whenever it runs out of neighbours.
    let mut pending = VecDeque::new();
    let mut chosen = BTreeMap::new();
    while chosen.len() < MOST_TABLES
        && let Some(table) = pending.pop_front().or_else(|| starts.next())
    {
        if chosen.insert(table, tables[table]).is_none() {
            pending.extend(&neighbours[table]);
        }
    }
    chosen.into_values().collect()
}
