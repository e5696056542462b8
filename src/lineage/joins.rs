//! The ways in which filters travel between tables.

use foldhash::{HashMap, HashSet};

use super::Names;
use crate::model::{Cardinality, ColumnId, Direction, Relationship, RelationshipId, TableId};
use crate::workspace::Workspace;

/// A relationship whose two columns exist.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Join {
    pub id: RelationshipId,
    pub from: ColumnId,
    pub to: ColumnId,
    /// Power BI made it for auto date/time.
    pub automatic: bool,
}

/// An active relationship, seen from one of its tables.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Hop {
    pub id: RelationshipId,
    pub other: TableId,
    /// This table filters the other.
    pub filters: bool,
    /// The other table filters this one.
    pub filtered: bool,
    /// A row filter on this table secures the other.
    pub secures: bool,
    /// Each row of this table has at most one in the other, which `RELATED` can fetch.
    pub looks_up: bool,
}

#[derive(Default)]
pub(crate) struct Joins {
    /// In the order of their ids.
    joins: Vec<Join>,
    hops: HashMap<TableId, Vec<Hop>>,
    by_columns: HashMap<(ColumnId, ColumnId), RelationshipId>,
}

impl Joins {
    pub(super) fn new(workspace: &Workspace, names: &Names) -> Self {
        let mut joins = Self::default();
        for (id, relationship) in workspace
            .models()
            .flat_map(|(model, _)| workspace.relationships(model))
        {
            let ends = names
                .field(id.model, &relationship.from)
                .zip(names.field(id.model, &relationship.to));
            let Some((from, to)) = ends else { continue };
            joins.joins.push(Join {
                id,
                from,
                to,
                automatic: workspace[to.table].is_auto_date(),
            });
            joins
                .by_columns
                .entry((from.min(to), from.max(to)))
                .or_insert(id);
            if !relationship.inactive {
                joins.add_hops(id, relationship, from.table, to.table);
            }
        }
        joins
    }

    fn add_hops(
        &mut self,
        id: RelationshipId,
        relationship: &Relationship,
        from: TableId,
        to: TableId,
    ) {
        use Cardinality::{ManyToOne, OneToMany, OneToOne};
        let Relationship {
            cardinality,
            cross_filter,
            security_filter,
            ..
        } = *relationship;
        let both = cross_filter == Direction::Both || cardinality == OneToOne;
        let (many, one) = if cardinality == OneToMany {
            (to, from)
        } else {
            (from, to)
        };
        self.hops.entry(one).or_default().push(Hop {
            id,
            other: many,
            filters: true,
            filtered: both,
            secures: security_filter != Direction::None,
            looks_up: cardinality == OneToOne,
        });
        self.hops.entry(many).or_default().push(Hop {
            id,
            other: one,
            filters: both,
            filtered: true,
            secures: security_filter == Direction::Both,
            looks_up: matches!(cardinality, ManyToOne | OneToMany | OneToOne),
        });
    }

    pub fn all(&self) -> &[Join] {
        &self.joins
    }

    pub fn get(&self, id: RelationshipId) -> Option<Join> {
        self.joins
            .binary_search_by_key(&id, |join| join.id)
            .ok()
            .map(|at| self.joins[at])
    }

    pub fn is_automatic(&self, id: RelationshipId) -> bool {
        self.get(id).is_some_and(|join| join.automatic)
    }

    /// The relationship on two columns, given in either order.
    pub fn between(&self, a: ColumnId, b: ColumnId) -> Option<RelationshipId> {
        self.by_columns.get(&(a.min(b), a.max(b))).copied()
    }

    pub fn hops(&self, table: TableId) -> &[Hop] {
        self.hops.get(&table).map_or(&[], Vec::as_slice)
    }

    /// Each hop that `follow` accepts from `starts` and onwards, nearest first, with the table that it leaves.
    pub fn walk(&self, starts: &[TableId], follow: impl Fn(&Hop) -> bool) -> Vec<(TableId, Hop)> {
        let mut seen: HashSet<TableId> = starts.iter().copied().collect();
        let mut tables = starts.to_vec();
        let (mut next, mut walked) = (0, Vec::new());
        while let Some(&table) = tables.get(next) {
            next += 1;
            for hop in self.hops(table).iter().filter(|hop| follow(hop)) {
                walked.push((table, *hop));
                tables.extend(seen.insert(hop.other).then_some(hop.other));
            }
        }
        walked
    }

    /// For each direction in which a relationship filters: the tables whose filters pass, and those they reach.
    pub(super) fn sides(&self, id: RelationshipId) -> Vec<(Vec<TableId>, Vec<TableId>)> {
        let side = |start: TableId, follow: fn(&Hop) -> bool| {
            let walked = self.walk(&[start], |hop| hop.id != id && follow(hop));
            walked
                .into_iter()
                .map(|(_, hop)| hop.other)
                .chain([start])
                .collect()
        };
        let ends = self
            .get(id)
            .into_iter()
            .flat_map(|join| [join.from.table, join.to.table]);
        ends.filter_map(|table| {
            let hop = self
                .hops(table)
                .iter()
                .find(|hop| hop.id == id && hop.filters)?;
            Some((
                side(table, |hop| hop.filtered),
                side(hop.other, |hop| hop.filters),
            ))
        })
        .collect()
    }
}
