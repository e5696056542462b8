//! All that a lineage diagram could show, with each object in its lane, before it is cut down to size.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;
use petgraph::graph::{DiGraph, NodeIndex};
use petgraph::visit::{DfsPostOrder, Walker};

use super::walk::{Flow, Tie, Walk, loader};
use crate::lineage::{EdgeKind, Graph};
use crate::model::{Kind, Object, TableId};
use crate::output::views::explore::counted;
use crate::workspace::Workspace;

/// An overview with more ties than this would be a grey band, so it stresses the strongest.
const CROWDED: usize = 48;

/// A lane, counted outwards from the middle one, which is the default.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Rank {
    pub flow: Option<Flow>,
    /// Sources, queries, columns, measures and visuals each start a lane of their own.
    pub stage: u8,
    /// How far along a chain within the stage.
    pub depth: u32,
}

/// A tie between positions in [`Sketch::spots`], from what is depended on to what depends on it.
pub(super) struct Strand {
    pub from: usize,
    pub to: usize,
    /// The query that carries a source column's values to a model column.
    pub through: Option<usize>,
    /// It is one of too many in the overview, and not among the strongest of either end.
    pub minor: bool,
    pub tie: Tie,
}

#[derive(Default)]
pub(super) struct Sketch {
    /// Within a lane, those most worth showing come first.
    pub spots: Vec<(Object, Rank)>,
    pub strands: Vec<Strand>,
    pub focus: Option<Object>,
}

impl Sketch {
    pub fn around(graph: &Graph, focus: Object, walks: &[Walk]) -> Self {
        let mut sketch = Self {
            spots: vec![(focus, Rank::default())],
            strands: Vec::new(),
            focus: Some(focus),
        };
        for walk in walks {
            sketch.add(graph, walk);
        }
        sketch
    }

    fn add(&mut self, graph: &Graph, walk: &Walk) {
        let shift = self.spots.len() - 1;
        let spot = |place: usize| if place == 0 { 0 } else { place + shift };
        self.spots
            .extend(walk.objects.iter().copied().zip(ranks(graph, walk)).skip(1));
        let places = walk.objects.iter().copied().zip(0..);
        let queries: HashMap<_, _> = places
            .filter(|(object, _)| matches!(object, Object::Query(_)))
            .collect();
        for hop in &walk.hops {
            let (from, to) = if walk.flow == Flow::Upstream {
                (hop.far, hop.near)
            } else {
                (hop.near, hop.far)
            };
            let carried = matches!(walk.objects[from], Object::SourceColumn(_));
            let query = carried.then(|| loader(graph, walk.objects[to])).flatten();
            let through = query
                .and_then(|query| queries.get(&query))
                .map(|place| spot(*place));
            self.strands.push(Strand {
                from: spot(from),
                to: spot(to),
                through,
                minor: false,
                tie: hop.tie.clone(),
            });
        }
    }

    /// Sources, the tables that they feed, and the pages that show those tables, even through measures.
    pub fn overview(workspace: &Workspace, graph: &Graph) -> Self {
        let mut ties = Vec::new();
        let tables = workspace
            .all_tables()
            .filter(|(_, table)| !table.is_auto_date());
        let tables: Vec<Object> = tables.map(|(id, _)| id.into()).collect();
        for &table in &tables {
            ties.extend(
                sources_of(graph, table)
                    .into_iter()
                    .map(|source| (source, table, usize::MAX)),
            );
        }
        let pages: Vec<Object> = workspace.all_pages().map(|(id, _)| id.into()).collect();
        for &page in &pages {
            ties.extend(
                tables_on(graph, page)
                    .into_iter()
                    .map(|(table, fields)| (table.into(), page, fields)),
            );
        }
        let mut degrees: HashMap<Object, usize> = HashMap::default();
        ties.iter()
            .flat_map(|(from, to, _)| [from, to])
            .for_each(|end| *degrees.entry(*end).or_default() += 1);

        let sources = graph
            .nodes()
            .filter(|node| node.kind == Kind::Source)
            .map(|node| node.object)
            .collect();
        let mut sketch = Self::default();
        for (mut lane, flow) in [
            (tables, None),
            (sources, Some(Flow::Upstream)),
            (pages, Some(Flow::Downstream)),
        ] {
            if flow != Some(Flow::Downstream) {
                lane.sort_by_key(|object| Reverse(degrees.get(object)));
            }
            sketch.spots.extend(lane.into_iter().map(|object| {
                (
                    object,
                    Rank {
                        flow,
                        ..Rank::default()
                    },
                )
            }));
        }
        let places: HashMap<Object, usize> = sketch
            .spots
            .iter()
            .map(|(object, _)| *object)
            .zip(0..)
            .collect();
        let crowded = ties.len() > CROWDED;
        let mut stronger: HashMap<Object, usize> = HashMap::default();
        ties.retain(|(from, to, _)| places.contains_key(from) && places.contains_key(to));
        ties.sort_by_key(|(.., fields)| Reverse(*fields));
        let strand = |(from, to, _)| {
            let is_source = matches!(from, Object::Source(_));
            let mut place = |end| {
                *stronger
                    .entry(end)
                    .and_modify(|count| *count += 1)
                    .or_default()
            };
            let minor = crowded && !is_source && (place(from) > 0) & (place(to) > 1);
            let kind = if is_source {
                EdgeKind::Source
            } else {
                EdgeKind::Field
            };
            let tie = Tie {
                kind: Some(kind),
                certain: true,
                step: None,
            };
            Strand {
                from: places[&from],
                to: places[&to],
                through: None,
                minor,
                tie,
            }
        };
        sketch.strands = ties.into_iter().map(strand).collect();
        sketch
    }
}

fn sources_of(graph: &Graph, table: Object) -> BTreeSet<Object> {
    let feeds = |kind| matches!(kind, EdgeKind::Load | EdgeKind::Query | EdgeKind::Source);
    let source = |object| match object {
        Object::Source(_) => Some(object),
        Object::SourceTable(_) => graph.node(object).parent,
        _ => None,
    };
    graph
        .upstream([table], |edge| edge.certain && feeds(edge.kind))
        .into_iter()
        .filter_map(source)
        .collect()
}

/// The tables that a page rests on, each with how many of its fields.
fn tables_on(graph: &Graph, page: Object) -> BTreeMap<TableId, usize> {
    let shows = |kind| {
        matches!(
            kind,
            EdgeKind::Field
                | EdgeKind::Format
                | EdgeKind::Dax
                | EdgeKind::Variation
                | EdgeKind::Value
        )
    };
    let starts = graph.children(page).iter().copied().chain([page]);
    let used = graph.upstream(starts, |edge| edge.certain && shows(edge.kind));
    counted(used.into_iter().filter_map(Object::table))
}

/// Each object's lane: beyond everything that leads to it. The tie that closes a cycle is left out of account.
fn ranks(graph: &Graph, walk: &Walk) -> Vec<Rank> {
    let own = |object: &Object| {
        let stage = stage(graph.node(*object).kind);
        let stage = if walk.flow == Flow::Upstream {
            LAST_STAGE - stage
        } else {
            stage
        };
        Rank {
            flow: Some(walk.flow),
            stage,
            depth: 0,
        }
    };
    let mut ranks: Vec<Rank> = walk.objects.iter().map(own).collect();
    let mut hops = DiGraph::<(), ()>::from_edges(
        walk.hops
            .iter()
            .map(|hop| (hop.near as u32, hop.far as u32)),
    );
    if hops.node_count() == 0 {
        hops.add_node(());
    }
    let order: Vec<NodeIndex> = DfsPostOrder::new(&hops, NodeIndex::new(0))
        .iter(&hops)
        .collect();
    let mut settled = vec![false; ranks.len()];
    for near in order.into_iter().rev() {
        settled[near.index()] = true;
        let beyond = Rank {
            depth: ranks[near.index()].depth + 1,
            ..ranks[near.index()]
        };
        for far in hops
            .neighbors(near)
            .map(NodeIndex::index)
            .filter(|far| !settled[*far])
        {
            ranks[far] = ranks[far].max(beyond);
        }
    }
    ranks
}

const LAST_STAGE: u8 = 4;

fn stage(kind: Kind) -> u8 {
    match kind {
        Kind::Source | Kind::SourceTable | Kind::SourceColumn | Kind::Parameter => 0,
        Kind::Query => 1,
        Kind::Model | Kind::Table | Kind::Column | Kind::Hierarchy | Kind::Calendar => 2,
        Kind::Relationship | Kind::Function | Kind::Measure | Kind::CalculationItem => 3,
        Kind::Role | Kind::Visual | Kind::Page | Kind::Bookmark | Kind::Report => LAST_STAGE,
    }
}
