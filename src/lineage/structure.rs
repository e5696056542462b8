//! The edges that the model's properties give, with no expression to read.

use super::{Edge, EdgeKind, Graph, Joins, Names};
use crate::model::{Column, ColumnId, ColumnKind, Object, QueryId, Role, RoleId, TableId};
use crate::workspace::Workspace;

pub(super) fn link(workspace: &Workspace, names: &Names, joins: &Joins, graph: &mut Graph) {
    let mut links = Links {
        workspace,
        names,
        joins,
        graph,
    };
    for (table, _) in workspace.all_tables() {
        workspace
            .columns(table)
            .for_each(|(id, column)| links.column(id, column));
        links.table(table);
    }
    for (model, _) in workspace.models() {
        for (id, relationship) in workspace.relationships(model) {
            let ends = [&relationship.from, &relationship.to].map(|end| names.field(model, end));
            links.add(ends.into_iter().flatten(), id, EdgeKind::Relationship);
        }
        for (id, query) in workspace.shared_queries(model) {
            let column = query
                .bound_column
                .as_ref()
                .and_then(|column| names.field(model, column));
            links.add(column, QueryId::Shared(id), EdgeKind::Parameter);
        }
        workspace
            .roles(model)
            .for_each(|(id, role)| links.role(id, role));
    }
}

struct Links<'a> {
    workspace: &'a Workspace,
    names: &'a Names,
    joins: &'a Joins,
    graph: &'a mut Graph,
}

impl Links<'_> {
    fn add<T: Into<Object>>(
        &mut self,
        needed: impl IntoIterator<Item = T>,
        user: impl Into<Object>,
        kind: EdgeKind,
    ) {
        let user = user.into();
        needed
            .into_iter()
            .for_each(|needed| self.graph.link(needed, user, Edge::certain(kind)));
    }

    fn column(&mut self, id: ColumnId, column: &Column) {
        let Self { names, joins, .. } = *self;
        let sibling = |name: &String| names.column(id.table, name);
        self.add(
            column.sort_by.as_ref().and_then(sibling),
            id,
            EdgeKind::SortBy,
        );
        self.add(
            column.group_by.iter().filter_map(sibling),
            id,
            EdgeKind::GroupBy,
        );
        if !column.variations.is_empty() {
            for hop in joins.hops(id.table) {
                if joins
                    .get(hop.id)
                    .is_some_and(|join| join.automatic && join.from == id)
                {
                    self.add(
                        [Object::from(id), hop.id.into()],
                        hop.other,
                        EdgeKind::Variation,
                    );
                }
            }
        }
        if let Some(detail) = &column.alternate_of
            && let Some(table) = names.table(id.table.model, &detail.table)
        {
            let column = detail
                .column
                .as_ref()
                .and_then(|name| names.column(table, name));
            self.add(
                [column.map_or(Object::from(table), Object::from)],
                id,
                EdgeKind::Aggregation,
            );
        }
    }

    fn table(&mut self, table: TableId) {
        let Self {
            workspace, names, ..
        } = *self;
        for (id, hierarchy) in workspace.hierarchies(table) {
            self.add(
                hierarchy
                    .levels
                    .iter()
                    .filter_map(|level| names.column(table, &level.column)),
                id,
                EdgeKind::Level,
            );
        }
        for (id, calendar) in workspace.calendars(table) {
            self.add(
                calendar
                    .columns
                    .iter()
                    .filter_map(|name| names.column(table, name)),
                id,
                EdgeKind::Level,
            );
        }
        // DAX picks an item by a string, so whatever uses a column of the group may apply any of them.
        if workspace[table].calculation_group.is_some() {
            for (column, _) in workspace
                .columns(table)
                .filter(|(_, column)| column.kind == ColumnKind::Data)
            {
                self.add(
                    workspace.calculation_items(table).map(|(id, _)| id),
                    column,
                    EdgeKind::CalculationItem,
                );
            }
        }
    }

    fn role(&mut self, id: RoleId, role: &Role) {
        let Self { names, joins, .. } = *self;
        let mut filtered = Vec::new();
        for permission in &role.permissions {
            let Some(table) = names.table(id.model, &permission.table) else {
                continue;
            };
            filtered.extend(
                permission
                    .filter
                    .as_ref()
                    .filter(|filter| !filter.text.trim().is_empty())
                    .map(|_| table),
            );
            self.add(
                permission.hidden.then_some(table),
                id,
                EdgeKind::ObjectSecurity,
            );
            let hidden = permission
                .hidden_columns
                .iter()
                .filter_map(|name| names.column(table, name));
            self.add(hidden, id, EdgeKind::ObjectSecurity);
        }
        let flows = joins.walk(&filtered, |hop| hop.secures && !joins.is_automatic(hop.id));
        self.add(
            flows.into_iter().map(|(_, hop)| hop.id),
            id,
            EdgeKind::RowSecurity,
        );
        self.add(filtered, id, EdgeKind::RowSecurity);
    }
}
