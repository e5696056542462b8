//! Where an object's data comes from and where it goes, as the Lineage view draws it.
//!
//! The graph holds more than a reader wants to follow, so these rules leave some of it out:
//!
//! - A relationship is shown, but not walked through.
//! - A source column leads to the queries that name it, but goes on only with its own values.
//! - A table stands for all its columns.
//! - A page or report filter leads straight to the visuals that it applies to.

use std::iter::successors;

use foldhash::{HashMap, HashSet};

use super::{Dependency, Flow, Rules, Step, Walker};
use crate::lineage::{Edge, EdgeKind, Graph};
use crate::model::{ColumnId, Kind, Object, TableId};

/// Everything on one side of an object.
pub(crate) struct DataFlow {
    pub direction: Flow,
    /// The start, then the others, nearest first.
    pub objects: Vec<Object>,
    /// Nearest first, so the first link to an object ends a shortest path.
    pub links: Vec<FlowLink>,
}

/// A link between two positions in [`DataFlow::objects`].
pub(crate) struct FlowLink {
    /// The end on the side of the start.
    pub near: usize,
    pub far: usize,
    pub dependency: Dependency,
}

impl DataFlow {
    pub fn new(graph: &Graph, start: Object, direction: Flow) -> Self {
        let rules = FlowRules {
            graph,
            start,
            direction,
            possible: true,
        };
        let mut objects = vec![start];
        let mut positions = HashMap::from_iter([(start, 0)]);
        let mut links = Vec::new();

        for step in rules.walk().filter(|step| step.distance > 0) {
            let far = *positions.entry(step.object).or_insert(objects.len());
            if far == objects.len() {
                objects.push(step.object);
            }
            links.push(FlowLink {
                near: positions[&step.via],
                far,
                dependency: step.dependency,
            });
        }
        Self {
            direction,
            objects,
            links,
        }
    }

    /// The objects that certain links alone lead to.
    pub fn certain_objects(&self, graph: &Graph) -> HashSet<Object> {
        let rules = FlowRules {
            graph,
            start: self.objects[0],
            direction: self.direction,
            possible: false,
        };
        rules.walk().map(|step| step.object).collect()
    }
}

type Neighbour = (Object, Dependency);

struct FlowRules<'a> {
    graph: &'a Graph,
    start: Object,
    direction: Flow,
    /// Whether possible edges are followed too.
    possible: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Passage {
    Open,
    /// The object is shown, but this path ends at it.
    DeadEnd,
}

impl Rules for FlowRules<'_> {
    type State = Passage;
    type Priority = ();

    fn priority(_: &Step<Passage>) {}

    fn steps_from(&self, from: &Step<Passage>) -> Vec<Step<Passage>> {
        if from.state == Passage::DeadEnd {
            return Vec::new();
        }

        let mut neighbours = match self.direction {
            Flow::Upstream => self.inputs(from.object),
            Flow::Downstream => self.outputs(from.object),
        };
        neighbours.retain(|(neighbour, dependency)| {
            ![from.object, self.start].contains(neighbour) && (dependency.certain || self.possible)
        });

        // Of several links to one neighbour, a certain one wins, and then an edge over containment.
        neighbours.sort_by_key(|(neighbour, Dependency { certain, edge, .. })| {
            (*neighbour, !certain, edge.is_none(), *edge)
        });
        neighbours.dedup_by_key(|(neighbour, _)| *neighbour);

        neighbours
            .into_iter()
            .map(|(to, dependency)| from.to(to, dependency, self.passage(from.object, to)))
            .collect()
    }
}

impl FlowRules<'_> {
    fn walk(&self) -> Walker<'_, Self> {
        Walker::new(self, [Step::start(self.start, Passage::Open)])
    }

    fn passage(&self, from: Object, to: Object) -> Passage {
        match (self.direction, from, to) {
            (_, _, Object::Relationship(_))
            | (Flow::Downstream, Object::SourceColumn(_), Object::Query(_) | Object::Table(_)) => {
                Passage::DeadEnd
            }
            _ => Passage::Open,
        }
    }

    fn inputs(&self, object: Object) -> Vec<Neighbour> {
        let mut inputs = neighbours(self.graph.uses(object), |kind| match kind {
            EdgeKind::Navigation => false,
            EdgeKind::Mention => object == self.start,
            EdgeKind::Rows => matches!(self.start, Object::Query(_) | Object::Table(_)),
            _ => true,
        });

        match object {
            // A column that DAX or another model column defines is not loaded by its table's query.
            Object::Column(column) if !inputs.iter().any(defines_column) => {
                inputs.extend(self.table_inputs(column));
            }
            // A source table names its source, so the source need not be shown beside it.
            Object::Query(_) => {
                let named: HashSet<_> = inputs
                    .iter()
                    .filter_map(|(input, _)| self.source_of_table(*input))
                    .collect();
                inputs.retain(|(input, _)| !named.contains(input));
            }
            Object::Visual(_) => inputs.extend(self.inherited_filters(object)),
            Object::Page(_) => inputs.extend(self.parts(object, Kind::Visual)),
            _ => {}
        }
        inputs
    }

    /// The query or the DAX that fills a column's table.
    fn table_inputs(&self, column: ColumnId) -> Vec<Neighbour> {
        neighbours(self.graph.uses(column.table), |kind| {
            matches!(kind, EdgeKind::Load | EdgeKind::Dax)
        })
    }

    /// The fields of the page and report filters that apply to a visual.
    fn inherited_filters(&self, visual: Object) -> Vec<Neighbour> {
        let parent = |object: &Object| self.graph.filtering_parent(*object);
        let edges = successors(parent(&visual), parent).flat_map(|owner| self.graph.uses(owner));
        neighbours(edges, |kind| kind == EdgeKind::Field)
    }

    fn outputs(&self, object: Object) -> Vec<Neighbour> {
        let mut outputs = self.users(object);
        match object {
            // A query that reads one of the source's tables is reached through that table.
            Object::Source(_) => {
                outputs.retain(|(user, _)| !self.reads_table_of(*user, object));
                outputs.extend(self.parts(object, Kind::SourceTable));
            }
            // The graph joins it straight to the model's column, but a reader expects the query.
            Object::SourceColumn(_) => {
                for (user, dependency) in outputs.clone() {
                    if let Some(query) = self.graph.loading_query(user) {
                        outputs.push((query, dependency));
                    }
                }
            }
            Object::Table(table) => self.add_users_of_columns(table, &mut outputs),
            _ => {}
        }
        outputs
    }

    /// What depends on an object directly, and the visuals under each filter that does.
    fn users(&self, object: Object) -> Vec<Neighbour> {
        let mut users = neighbours(self.graph.users(object), |kind| {
            kind != EdgeKind::Navigation
        });
        for (user, edge) in self.graph.users(object) {
            if edge.kind == EdgeKind::Field {
                for visual in self.graph.filtered_visuals(user) {
                    users.push((visual.into(), edge.into()));
                }
            }
        }
        users
    }

    /// Lets a table stand for its columns, hierarchies and items. Its measures only live in it, so
    /// they are shown as its outputs when the table is the start, and otherwise not.
    fn add_users_of_columns(&self, table: TableId, outputs: &mut Vec<Neighbour>) {
        let is_part =
            |object: Object| object.table() == Some(table) && !matches!(object, Object::Measure(_));
        for &child in self.graph.children(table) {
            if is_part(child) {
                outputs.extend(self.users(child));
            }
        }
        outputs.retain(|(user, _)| !is_part(*user) && !matches!(user, Object::Relationship(_)));

        if self.start == table.into() {
            outputs.extend(self.parts(self.start, Kind::Measure));
        }
    }

    fn reads_table_of(&self, user: Object, source: Object) -> bool {
        self.graph
            .uses(user)
            .any(|(input, _)| self.source_of_table(input) == Some(source))
    }

    fn source_of_table(&self, object: Object) -> Option<Object> {
        match object {
            Object::SourceTable(_) => self.graph.node(object).parent,
            _ => None,
        }
    }

    fn parts(&self, parent: Object, kind: Kind) -> impl Iterator<Item = Neighbour> {
        self.graph
            .children(parent)
            .iter()
            .filter(move |child| self.graph.node(**child).kind == kind)
            .map(|child| (*child, Dependency::CONTAINMENT))
    }
}

fn neighbours<'a>(
    edges: impl Iterator<Item = (Object, &'a Edge)>,
    is_followed: impl Fn(EdgeKind) -> bool,
) -> Vec<Neighbour> {
    edges
        .filter(|(_, edge)| is_followed(edge.kind))
        .map(|(object, edge)| (object, edge.into()))
        .collect()
}

fn defines_column((input, dependency): &Neighbour) -> bool {
    matches!(
        (input, dependency.edge),
        (_, Some(EdgeKind::Dax)) | (Object::Column(_), Some(EdgeKind::Value))
    )
}
