//! What each security role lets its members see.

use crate::derive::{apply, string_enum};
use crate::lineage::Lineage;
use crate::lineage::dax::Formula;
use crate::model::{ColumnId, DaxPart, DaxSite, ModelId, RelationshipId, RoleId, TableId};
use crate::workspace::Workspace;

/// Who sees everything, whatever the roles say.
pub(crate) const BYPASS: &str = "Workspace Admins, Members and Contributors, and anyone else with Write on the model, \
    bypass every role and see all data.";

/// What a role does to one table.
#[apply(string_enum)]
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
            Self {
                filter: Some(_), ..
            } => TableAccess::Filtered,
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
        (0..)
            .map(|index| TableId {
                model: self.role.model,
                index,
            })
            .zip(&self.tables)
    }

    /// The tables that it filters itself.
    pub fn filters(&self) -> impl Iterator<Item = (TableId, DaxSite)> {
        self.tables()
            .filter_map(|(table, reach)| Some((table, reach.filter?)))
    }

    pub fn filters_rows(&self) -> bool {
        self.filters().next().is_some()
    }

    pub fn hides_objects(&self) -> bool {
        self.tables
            .iter()
            .any(|table| table.hidden || !table.hidden_columns.is_empty())
    }

    pub fn hides(&self, column: ColumnId) -> bool {
        self[column.table].hidden
            || self[column.table]
                .hidden_columns
                .binary_search(&column)
                .is_ok()
    }
}

/// The reach of each role of a model, in the model's order.
pub(crate) fn of_model(workspace: &Workspace, lineage: &Lineage, model: ModelId) -> Vec<RoleReach> {
    workspace
        .roles(model)
        .map(|(role, _)| spread(declared(workspace, lineage, role), lineage))
        .collect()
}

fn declared(workspace: &Workspace, lineage: &Lineage, role: RoleId) -> RoleReach {
    let mut tables = vec![TableReach::default(); workspace[role.model].tables.len()];
    for (index, permission) in (0..).zip(&workspace[role].permissions) {
        let Some(table) = lineage.names.table(role.model, &permission.table) else {
            continue;
        };
        let reach = &mut tables[table.index as usize];
        let site = DaxSite {
            owner: role.into(),
            part: DaxPart::RowFilter(index),
        };
        if lineage
            .dax
            .at(site)
            .is_some_and(|formula| !lets_all_through(formula))
        {
            reach.filter = Some(site);
        }
        reach.hidden |= permission.hidden;
        reach.hidden_columns.extend(
            permission
                .hidden_columns
                .iter()
                .filter_map(|name| lineage.names.column(table, name)),
        );
        reach.hidden_columns.sort();
    }
    RoleReach { role, tables }
}

/// Security follows active relationships from the one side, and back only where the relationship says so.
fn spread(mut reach: RoleReach, lineage: &Lineage) -> RoleReach {
    let filtered: Vec<TableId> = reach.filters().map(|(table, _)| table).collect();
    for (from, hop) in lineage.joins.walk(&filtered, |hop| hop.secures) {
        let next = &mut reach.tables[hop.other.index as usize];
        if !next.limits_rows() {
            next.via = Some(Hop {
                relationship: hop.id,
                from,
                to: hop.other,
            });
        }
    }
    reach
}

/// Whether a row filter is empty, plain `TRUE()` or `1 = 1`.
fn lets_all_through(formula: &Formula) -> bool {
    if formula.tree.is_empty() {
        return true;
    }
    let value = formula.value(formula.root());
    let text: String = formula.tree.text()[value.span().range()]
        .split_whitespace()
        .collect();
    let is_tautology = text.split_once('=').is_some_and(|(left, right)| {
        left == right.strip_prefix('=').unwrap_or(right)
            && left.bytes().all(|byte| byte.is_ascii_digit())
    });
    formula.tree.error.is_none() && (is_tautology || value.boolean() == Some(true))
}

#[cfg(test)]
mod tests {
    use super::TableAccess::*;
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::{Direction, Relationship};

    fn reach(fixture: &Fixture) -> RoleReach {
        let (workspace, lineage) = fixture.build();
        of_model(&workspace, &lineage, ModelId(0)).remove(0)
    }

    fn access(fixture: &Fixture) -> Vec<TableAccess> {
        reach(fixture)
            .tables()
            .map(|(_, table)| table.access())
            .collect()
    }

    fn users(edit: fn(&mut Relationship)) -> Fixture {
        Fixture::new()
            .relationship_with("User[Region]", "Region[Id]", edit)
            .relationship("Sales[Region]", "Region[Id]")
            .role("R", "User", "User[Region] = 1")
    }

    #[test]
    fn a_filter_climbs_to_the_one_side_only_where_security_goes_both_ways() {
        assert_eq!(
            access(&users(|link| link.cross_filter = Direction::Both)),
            [Filtered, Open, Open]
        );
        let both = users(|link| link.security_filter = Direction::Both);
        assert_eq!(access(&both), [Filtered, Reached, Reached]);
        let sales = TableId {
            model: ModelId(0),
            index: 2,
        };
        assert_eq!(reach(&both)[sales].via.map(|hop| hop.from.index), Some(1));
    }

    #[test]
    fn an_inactive_relationship_and_a_true_filter_secure_nothing() {
        let inactive = Fixture::new()
            .relationship_with("Sales[Region]", "Region[Id]", |link| link.inactive = true);
        let fixture =
            inactive
                .role("R", "Region", "Region[Id] = 1")
                .role("R", "Sales", "(true) // everyone");
        assert_eq!(access(&fixture), [Open, Filtered]);
    }
}
