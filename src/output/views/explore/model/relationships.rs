//! The relationship diagram: tables that filter stand beside those they filter, and loose tables lie below.

use std::cmp::Reverse;
use std::collections::{BTreeMap, VecDeque};

use foldhash::HashMap;

use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_input, json_output};
use crate::model::{
    Cardinality, Direction, ModelId, Object, ObjectId, RelationshipId, StorageMode, TableId,
};
use crate::output::views::ObjectRef;
use crate::output::views::explore::layout::{Block, Frame, Layout, Port, Route, text_width};

const GUTTER: f32 = 104.0;
/// The narrowest and the widest card, and what one needs beside its name.
const CARD_WIDTHS: (f32, f32) = (150.0, 232.0);
const CARD_PADDING: f32 = 70.0;
const CARD_HEIGHT: f32 = 46.0;
/// The room that each line takes on a card's side.
const LINE_HEIGHT: f32 = 15.0;
/// The gap between loose tables, and above them.
const LOOSE_GAP: f32 = 16.0;
const LOOSE_MARGIN: f32 = 56.0;
const MOST_TABLES: usize = 60;
const MOST_LINES: usize = 150;
/// A lane with more tables than this moves some to the far side of what they filter, to make a star.
const CROWDED: usize = 3;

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

/// `from` and `to` are positions in [`RelationshipDrawing::tables`]. The `to` table filters the other.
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

/// A relationship between positions in a list of tables.
#[derive(Clone, Copy)]
struct Join {
    id: RelationshipId,
    from: usize,
    to: usize,
}

impl RelationshipDrawing {
    pub fn new(cx: &WorkspaceContext, request: &RelationshipsRequest) -> Self {
        let WorkspaceContext {
            workspace, lineage, ..
        } = *cx;
        let object = |id| lineage.graph.by_id(id).map(|node| node.object);
        let Some(model) = object(request.model).and_then(Object::model) else {
            return Self::default();
        };
        let all = workspace
            .tables(model)
            .filter(|(_, table)| !table.is_auto_date());
        let all: Vec<TableId> = all.map(|(id, _)| id).collect();
        let all_joins = joins(cx, model, &all);
        let tables = nearest(
            &all,
            &all_joins,
            request.around.and_then(object).and_then(Object::table),
        );
        let mut joins = joins(cx, model, &tables);
        joins.truncate(MOST_LINES);

        let width = |id: &TableId| {
            (text_width(&workspace[*id].name) + CARD_PADDING).clamp(CARD_WIDTHS.0, CARD_WIDTHS.1)
        };
        let (frames, routes, loose_top) =
            place(&tables.iter().map(width).collect::<Vec<_>>(), &joins);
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
            tables_left_out: all.len() - tables.len(),
            lines_left_out: all_joins.len() - joins.len(),
            auto_date_tables: workspace[model].tables.len() - all.len(),
            tables: tables
                .into_iter()
                .zip(frames)
                .map(|(id, frame)| card(cx, id, frame))
                .collect(),
            lines: joins
                .into_iter()
                .zip(routes)
                .map(|(join, route)| line(cx, join, route))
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

fn line(
    cx: &WorkspaceContext,
    Join { id, from, to }: Join,
    route: Vec<[f32; 2]>,
) -> RelationshipLine {
    let relationship = &cx.workspace[id];
    RelationshipLine {
        object: ObjectRef::new(&cx.lineage.graph, id),
        from,
        to,
        cardinality: relationship.cardinality,
        both_ways: relationship.cross_filter == Direction::Both,
        active: !relationship.inactive,
        route,
    }
}

fn joins(cx: &WorkspaceContext, model: ModelId, tables: &[TableId]) -> Vec<Join> {
    let places: HashMap<TableId, usize> = tables.iter().copied().zip(0..).collect();
    let place = |name: &str| places.get(&cx.lineage.names.table(model, name)?).copied();
    let joins = cx
        .workspace
        .relationships(model)
        .filter_map(|(id, relationship)| {
            Some(Join {
                id,
                from: place(&relationship.from.table)?,
                to: place(&relationship.to.table)?,
            })
        });
    joins.filter(|join| join.from != join.to).collect()
}

/// The tables to draw, in the model's order: those nearest to `around`, then those around the busiest.
fn nearest(tables: &[TableId], joins: &[Join], around: Option<TableId>) -> Vec<TableId> {
    let mut neighbours = vec![Vec::new(); tables.len()];
    for join in joins {
        neighbours[join.from].push(join.to);
        neighbours[join.to].push(join.from);
    }
    let mut starts: Vec<usize> = (0..tables.len()).collect();
    starts.sort_by_cached_key(|place| {
        Reverse((Some(tables[*place]) == around, neighbours[*place].len()))
    });
    let (mut starts, mut open, mut chosen) = (starts.into_iter(), VecDeque::new(), BTreeMap::new());
    while chosen.len() < MOST_TABLES
        && let Some(place) = open.pop_front().or_else(|| starts.next())
    {
        if chosen.insert(place, tables[place]).is_none() {
            open.extend(neighbours[place].iter().copied());
        }
    }
    chosen.into_values().collect()
}

/// Each table's frame, each join's route, and the top of the loose tables.
fn place(widths: &[f32], joins: &[Join]) -> (Vec<Frame>, Vec<Route>, Option<f32>) {
    let count = widths.len();
    let lanes = lanes(count, joins);
    let ends = |join: &Join| {
        if lanes[join.to] < lanes[join.from] {
            (join.to, join.from)
        } else {
            (join.from, join.to)
        }
    };
    let mut sides = vec![[0_usize; 2]; count];
    for (left, right) in joins.iter().map(ends) {
        sides[left][1] += 1;
        sides[right][0] += 1;
    }
    let (joined, loose): (Vec<usize>, Vec<usize>) =
        (0..count).partition(|table| sides[*table] != [0, 0]);
    let block = |table: &usize| {
        let lines = sides[*table][0].max(sides[*table][1]) as f32;
        let rows = vec![CARD_HEIGHT.max((lines + 1.0) * LINE_HEIGHT)];
        Block {
            lane: lanes[*table],
            width: widths[*table],
            rows,
            ..Block::default()
        }
    };
    let port = |table| Port {
        block: joined.partition_point(|other| *other < table),
        row: 0,
    };
    let wires: Vec<_> = joins
        .iter()
        .map(ends)
        .map(|(left, right)| (port(left), port(right)))
        .collect();
    let layout = Layout::new(joined.iter().map(block).collect(), &wires, GUTTER);

    let mut routes: Vec<_> = (0..joins.len()).map(|wire| layout.route(wire)).collect();
    spread(&mut routes, &wires);
    for (route, join) in routes.iter_mut().zip(joins) {
        if ends(join).0 != join.to {
            route.reverse();
        }
    }
    let mut frames = vec![Frame::default(); count];
    joined
        .iter()
        .enumerate()
        .for_each(|(block, table)| frames[*table] = layout.block(block));
    let loose_top =
        (!joined.is_empty() && !loose.is_empty()).then(|| layout.height() + LOOSE_MARGIN);
    let width = loose.iter().map(|table| widths[*table]).fold(0.0, f32::max);
    let per_row = (((layout.width() + LOOSE_GAP) / (width + LOOSE_GAP)) as usize).max(3);
    for (place, table) in loose.into_iter().enumerate() {
        let x = (place % per_row) as f32 * (width + LOOSE_GAP);
        let y = loose_top.unwrap_or(0.0) + (place / per_row) as f32 * (CARD_HEIGHT + LOOSE_GAP);
        frames[table] = Frame {
            x,
            y,
            width,
            height: CARD_HEIGHT,
        };
    }
    (frames, routes, loose_top)
}

/// Each table's lane. Joined tables never share one.
fn lanes(count: usize, joins: &[Join]) -> Vec<usize> {
    let filtered_by = |table: usize| {
        joins
            .iter()
            .filter(move |join| join.to == table)
            .map(|join| join.from)
    };
    let partners = |table: usize| {
        filtered_by(table).chain(
            joins
                .iter()
                .filter(move |join| join.from == table)
                .map(|join| join.to),
        )
    };
    // Facts are in lane 0, and each other table just left of all it filters. A cycle is cut where it is met.
    let mut placed: Vec<Option<i32>> = vec![None; count];
    let waiting = |placed: &[Option<i32>], table| {
        filtered_by(table)
            .filter(|other| placed[*other].is_none())
            .count()
    };
    while let Some(table) = (0..count)
        .filter(|table| placed[*table].is_none())
        .min_by_key(|table| waiting(&placed, *table))
    {
        placed[table] = Some(
            partners(table)
                .filter_map(|other| placed[other])
                .min()
                .map_or(0, |lane| lane - 1),
        );
    }
    let mut lanes: Vec<i32> = placed.into_iter().flatten().collect();

    let beside_facts = lanes.iter().filter(|lane| **lane == -1).count();
    let mut movable: Vec<usize> = (0..count)
        .filter(|table| lanes[*table] == -1 && partners(*table).all(|other| lanes[other] == 0))
        .collect();
    movable.sort_by_cached_key(|table| partners(*table).count());
    if beside_facts > CROWDED {
        // Every other one goes first, so that the two sides carry a like number of lines.
        let (even, odd) = (movable.iter().step_by(2), movable.iter().skip(1).step_by(2));
        even.chain(odd)
            .take(beside_facts / 2)
            .for_each(|table| lanes[*table] = 1);
    }
    let first = lanes.iter().copied().min().unwrap_or(0);
    lanes
        .into_iter()
        .map(|lane| (lane - first) as usize)
        .collect()
}

/// Gives each line a place of its own on a card's side, in the order in which the lines leave.
fn spread(routes: &mut [Vec<[f32; 2]>], wires: &[(Port, Port)]) {
    /// The height that a line heads for, its wire, and the position of this end in its route.
    type End = (f32, usize, usize);
    let mut sides: BTreeMap<(Port, bool), Vec<End>> = BTreeMap::new();
    for (wire, (route, (left, right))) in routes.iter().zip(wires).enumerate() {
        let last = route.len() - 1;
        sides
            .entry((*left, true))
            .or_default()
            .push((route[1][1], wire, 0));
        sides
            .entry((*right, false))
            .or_default()
            .push((route[last - 1][1], wire, last));
    }
    for mut ends in sides.into_values() {
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let middle = (ends.len() - 1) as f32 / 2.0;
        for (place, (_, wire, point)) in ends.into_iter().enumerate() {
            routes[wire][point][1] += (place as f32 - middle) * LINE_HEIGHT;
        }
    }
}
