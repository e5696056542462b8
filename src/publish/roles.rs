//! What each security role lets its members see.

use std::collections::VecDeque;

use crate::derive::{apply, word};
use crate::lineage::Lineage;
use crate::model::*;
use crate::workspace::Workspace;

/// Who sees everything, whatever the roles say.
pub(crate) const BYPASS: &str = "Workspace Admins, Members and Contributors, and anyone else with Write on the model, \
    bypass every role and see all data.";

/// What a role does to one table.
#[apply(word)]
pub(crate) enum TableAccess {
    /// The role has a row filter on it.
    Filtered,
    /// A filter on another table reaches it through relationships.
    Reached,
    /// Members see all its rows.
    Open,
    /// Object-level security hides it.
    Hidden,
}

/// A relationship, taken in one direction.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Hop {
    pub relationship: RelationshipId,
    pub from: TableId,
    pub to: TableId,
}

#[derive(Debug, Clone, Default)]
pub(crate) struct TableReach {
    /// The role's own filter on it, unless that lets every row through.
    pub filter: Option<DaxSite>,
    /// The last hop of the shortest way by which another table's filter reaches it.
    pub via: Option<Hop>,
    pub hidden: bool,
    pub hidden_columns: Vec<ColumnId>,
}

impl TableReach {
    pub fn access(&self) -> TableAccess {
        match self {
            Self { hidden: true, .. } => TableAccess::Hidden,
            Self { filter: Some(_), .. } => TableAccess::Filtered,
            Self { via: Some(_), .. } => TableAccess::Reached,
            _ => TableAccess::Open,
        }
    }

    /// Whether members see only some of its rows.
    pub fn limits_rows(&self) -> bool {
        self.filter.is_some() || self.via.is_some()
    }
}

/// Index it by a table of the role's model.
#[derive(Debug, Clone)]
pub(crate) struct RoleReach {
    pub role: RoleId,
    tables: Vec<TableReach>,
}

impl std::ops::Index<TableId> for RoleReach {
    type Output = TableReach;
    fn index(&self, table: TableId) -> &TableReach {
        &self.tables[table.index as usize]
    }
}

impl RoleReach {
    /// Every table of the model, in its order.
    pub fn tables(&self) -> impl Iterator<Item = (TableId, &TableReach)> {
        (0..).map(|index| TableId { model: self.role.model, index }).zip(&self.tables)
    }

    /// The tables that it filters itself.
    pub fn filters(&self) -> impl Iterator<Item = (TableId, DaxSite)> {
        self.tables().filter_map(|(table, reach)| Some((table, reach.filter?)))
    }

    pub fn filters_rows(&self) -> bool {
        self.filters().next().is_some()
    }

    pub fn hides_objects(&self) -> bool {
        self.tables.iter().any(|table| table.hidden || !table.hidden_columns.is_empty())
    }

    pub fn hides(&self, column: ColumnId) -> bool {
        self[column.table].hidden || self[column.table].hidden_columns.binary_search(&column).is_ok()
    }

    /// The hops from a filtered table to this one. None for a table that is not reached.
    pub fn path(&self, table: TableId) -> Vec<Hop> {
        let mut path: Vec<Hop> = std::iter::successors(self[table].via, |hop| self[hop.from].via).collect();
        path.reverse();
        path
    }
}

/// The ways that a row filter can take through a model.
pub(crate) struct Flows(Vec<Vec<Hop>>);

impl Flows {
    /// Security follows active relationships from the `to` end, and back only where the relationship says so.
    pub fn new(workspace: &Workspace, lineage: &Lineage, model: ModelId) -> Self {
        let mut flows = vec![Vec::new(); workspace[model].tables.len()];
        for (relationship, link) in workspace.relationships(model).filter(|(_, link)| !link.inactive) {
            let table = |end: &FieldName| lineage.names.table(model, &end.table);
            let (Some(many), Some(one)) = (table(&link.from), table(&link.to)) else { continue };
            if link.security_filter != Direction::None {
                flows[one.index as usize].push(Hop { relationship, from: one, to: many });
            }
            if link.security_filter == Direction::Both {
                flows[many.index as usize].push(Hop { relationship, from: many, to: one });
            }
        }
        Self(flows)
    }

    pub fn from(&self, table: TableId) -> &[Hop] {
        &self.0[table.index as usize]
    }
}

/// The reach of each role of a model, in the model's order.
pub(crate) fn of_model(workspace: &Workspace, lineage: &Lineage, model: ModelId) -> Vec<RoleReach> {
    if workspace[model].roles.is_empty() {
        return Vec::new();
    }
    let flows = Flows::new(workspace, lineage, model);
    workspace.roles(model).map(|(role, _)| spread(declared(workspace, lineage, role), &flows)).collect()
}

fn declared(workspace: &Workspace, lineage: &Lineage, role: RoleId) -> RoleReach {
    let mut tables = vec![TableReach::default(); workspace[role.model].tables.len()];
    for (index, permission) in (0..).zip(&workspace[role].permissions) {
        let Some(table) = lineage.names.table(role.model, &permission.table) else { continue };
        let reach = &mut tables[table.index as usize];
        let site = DaxSite { owner: role.into(), part: DaxPart::RowFilter(index) };
        if permission.filter.as_ref().is_some_and(|filter| !filter.text.trim().is_empty()) {
            reach.filter = Some(site);
        }
        reach.hidden |= permission.hidden;
        reach
            .hidden_columns
            .extend(permission.hidden_columns.iter().filter_map(|name| lineage.names.column(table, name)));
        reach.hidden_columns.sort();
    }
    RoleReach { role, tables }
}

fn spread(mut reach: RoleReach, flows: &Flows) -> RoleReach {
    let mut open: VecDeque<TableId> = reach.filters().map(|(table, _)| table).collect();
    while let Some(table) = open.pop_front() {
        for hop in flows.from(table) {
            let next = &mut reach.tables[hop.to.index as usize];
            if !next.limits_rows() {
                next.via = Some(*hop);
                open.push_back(hop.to);
            }
        }
    }
    reach
}
