//! The Security view: what each role lets its members see, and what any reader can reach beyond the report.

use foldhash::HashSet;

use super::{brief, describe_gap, excerpt};
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_input, json_output};
use crate::model::{ColumnId, DaxPart, ModelId, ObjectId, TableId};
use crate::output::views::ObjectRef;
use crate::privacy::values::ValueKind;
use crate::publish::exposure::{self, ExposedTable};
use crate::publish::roles::{self, RoleReach, TableAccess, TableReach};
use crate::text::{count, list};

/// How many roles stand side by side.
const ROLES_AT_ONCE: usize = 6;

#[apply(json_input)]
pub(crate) struct RolesRequest {
    pub model: ObjectId,
    /// Without one of that model, the first that restricts anything.
    pub role: Option<ObjectId>,
}

#[apply(json_output)]
#[derive(Default)]
pub(crate) struct RolesSlice {
    pub roles: Vec<ObjectRef>,
    /// The chosen role's position.
    pub chosen: usize,
    /// What the chosen role does, in a sentence.
    pub summary: String,
    /// The relationships along which its filters pass.
    pub carriers: Vec<ObjectId>,
    /// The roles of each table's `access`: the chosen one and its neighbours.
    pub compared: Vec<ObjectRef>,
    pub tables: Vec<SecuredTable>,
    pub bypass: String,
}

#[apply(json_output)]
pub(crate) struct SecuredTable {
    pub object: ObjectRef,
    pub access: Vec<TableAccess>,
    /// What the chosen role does to it.
    pub chosen: TableAccess,
    /// The chosen role's filter, or the table whose filter reaches it, and the columns that the role hides.
    pub reason: String,
    pub hidden_columns: usize,
}

impl RolesSlice {
    pub fn new(cx: &WorkspaceContext, request: &RolesRequest) -> Self {
        let graph = &cx.lineage.graph;
        let Some(model) = super::model_of(graph, request.model) else {
            return Self::default();
        };
        let reaches = roles::of_model(cx.workspace, cx.lineage, model);
        let asked = reaches
            .iter()
            .position(|reach| Some(graph.id(reach.role)) == request.role);
        let strict = || {
            reaches
                .iter()
                .position(|reach| reach.filters_rows() || reach.hides_objects())
        };
        let chosen = asked.or_else(strict).unwrap_or(0);
        let Some(compared) = reaches.chunks(ROLES_AT_ONCE).nth(chosen / ROLES_AT_ONCE) else {
            return Self::default();
        };
        let role = &reaches[chosen];
        let tables = role
            .tables()
            .filter(|(table, _)| !cx.workspace[*table].is_auto_date());
        let secured = |(table, reach): (TableId, &TableReach)| SecuredTable {
            object: ObjectRef::new(graph, table),
            access: compared.iter().map(|other| other[table].access()).collect(),
            chosen: reach.access(),
            reason: reason(cx, role, table),
            hidden_columns: reach.hidden_columns.len(),
        };
        let tables: Vec<_> = tables.map(secured).collect();
        Self {
            roles: reaches
                .iter()
                .map(|reach| ObjectRef::new(graph, reach.role))
                .collect(),
            chosen,
            summary: summary(&brief(&cx.workspace[role.role].name), &tables),
            carriers: role
                .tables()
                .filter_map(|(_, reach)| Some(graph.id(reach.via?.relationship)))
                .collect(),
            compared: compared
                .iter()
                .map(|reach| ObjectRef::new(graph, reach.role))
                .collect(),
            tables,
            bypass: roles::BYPASS.to_owned(),
        }
    }
}

fn reason(cx: &WorkspaceContext, role: &RoleReach, table: TableId) -> String {
    let reach = &role[table];
    let rows = match reach.filter.map(|site| site.part) {
        Some(DaxPart::RowFilter(index)) => cx.workspace[role.role].permissions[index as usize]
            .filter
            .as_ref()
            .map(|dax| excerpt(&dax.text)),
        _ => reach
            .via
            .map(|hop| format!("Through {}", cx.workspace[hop.from].name)),
    };
    let hidden = reach
        .hidden_columns
        .iter()
        .map(|column| &cx.workspace[*column].name);
    let columns = (!reach.hidden_columns.is_empty()).then(|| format!("Hides {}", list(hidden, 3)));
    rows.into_iter()
        .chain(columns)
        .collect::<Vec<_>>()
        .join(" · ")
}

/// "The role Europe limits the rows of 3 tables and hides 1 column. Its members see every row of 5 tables."
fn summary(role: &str, tables: &[SecuredTable]) -> String {
    let with = |access| tables.iter().filter(|table| table.chosen == access).count();
    let deeds = [
        (
            "limits the rows of",
            with(TableAccess::Filtered) + with(TableAccess::Reached),
            "table",
        ),
        ("hides", with(TableAccess::Hidden), "table"),
        (
            "hides",
            tables.iter().map(|table| table.hidden_columns).sum(),
            "column",
        ),
    ];
    let done = deeds.into_iter().filter(|(_, amount, _)| *amount > 0);
    let done = list(
        done.map(|(verb, amount, noun)| format!("{verb} {}", count(amount, noun))),
        usize::MAX,
    );
    match with(TableAccess::Open) {
        _ if done.is_empty() => {
            format!("The role {role} restricts nothing: its members see all the data.")
        }
        0 => format!("The role {role} {done}."),
        open => format!(
            "The role {role} {done}. Its members see every row of {}.",
            count(open, "table")
        ),
    }
}

/// What anyone who can read the report can query.
#[apply(json_output)]
#[derive(Default)]
pub(crate) struct ExposureSlice {
    pub tables: Vec<ReachableTable>,
    /// The columns that seem to hold personal data or secrets.
    pub personal: Vec<PersonalColumn>,
    pub scanned: bool,
    /// What the scan could not read.
    pub gaps: Vec<String>,
}

#[apply(json_output)]
pub(crate) struct ReachableTable {
    pub object: ObjectRef,
    pub rows: Option<u64>,
    pub shown: usize,
    pub unshown: usize,
    /// The first few of those that no visual shows.
    pub examples: String,
}

#[apply(json_output)]
pub(crate) struct PersonalColumn {
    pub object: ObjectRef,
    /// What it seems to hold, as a plural noun.
    pub holds: String,
    /// The share of sampled values that match, from 1 to 100. None if only its name tells.
    pub percent: Option<u8>,
    pub shown: bool,
}

impl ExposureSlice {
    pub fn new(cx: &WorkspaceContext, model: ObjectId) -> Self {
        let Some(model) = super::model_of(&cx.lineage.graph, model) else {
            return Self::default();
        };
        let exposed = exposure::of_model(cx.workspace, cx.lineage, model);
        let table = |ExposedTable {
                         table,
                         shown,
                         unshown,
                         ..
                     }: &ExposedTable| ReachableTable {
            object: ObjectRef::new(&cx.lineage.graph, *table),
            rows: cx.workspace[*table].rows,
            shown: shown.len(),
            unshown: unshown.len(),
            examples: list(unshown.iter().map(|column| &cx.workspace[*column].name), 6),
        };
        Self {
            tables: exposed.iter().map(table).collect(),
            personal: personal(cx, model, &exposed),
            scanned: cx.scan(model).is_some(),
            gaps: cx
                .scan(model)
                .iter()
                .flat_map(|scan| &scan.gaps)
                .map(describe_gap)
                .collect(),
        }
    }
}

/// Those found by value, then those found only by name.
fn personal(
    cx: &WorkspaceContext,
    model: ModelId,
    exposed: &[ExposedTable],
) -> Vec<PersonalColumn> {
    let scanned = cx.scan(model).into_iter().flat_map(|scan| &scan.columns);
    let by_value = scanned
        .filter(|found| !matches!(found.kind, ValueKind::MonthName | ValueKind::WeekdayName))
        .filter_map(|found| {
            Some((
                cx.lineage.names.field(model, &found.column)?,
                found.kind.plural(),
                Some(found.percent),
            ))
        });
    let by_name = exposed
        .iter()
        .flat_map(|table| &table.sensitive)
        .map(|(id, kind)| (*id, kind.plural(), None));
    let shown: HashSet<ColumnId> = exposed
        .iter()
        .flat_map(|table| &table.shown)
        .copied()
        .collect();
    let mut seen = HashSet::default();
    let column = |(id, holds, percent): (ColumnId, &str, _)| PersonalColumn {
        object: ObjectRef::new(&cx.lineage.graph, id),
        holds: holds.to_owned(),
        percent,
        shown: shown.contains(&id),
    };
    by_value
        .chain(by_name)
        .filter(|(id, ..)| seen.insert(*id))
        .map(column)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::{Fixture, field};
    use crate::privacy::values::{ColumnValues, ValueScan};

    #[test]
    fn a_role_says_which_tables_it_protects_and_how() {
        let file = Fixture::new()
            .relationship("Sales[Region]", "Region[Id]")
            .table("Budget", &["Amount"]);
        let slice = file
            .role("North", "Region", "[Id]  =\n 1")
            .with_context(|cx| {
                RolesSlice::new(
                    cx,
                    &RolesRequest {
                        model: cx.lineage.graph.id(ModelId(0)),
                        role: None,
                    },
                )
            });
        assert_eq!(
            slice.summary,
            "The role North limits the rows of 2 tables. Its members see every row of 1 table."
        );
        let reasons: Vec<_> = slice
            .tables
            .iter()
            .map(|table| table.reason.as_str())
            .collect();
        assert_eq!(reasons, ["Through Region", "[Id] = 1", ""]);
        assert_eq!(slice.carriers.len(), 1);
    }

    #[test]
    fn personal_data_is_listed_once_and_month_names_are_none() {
        let found = |name, kind| ColumnValues {
            column: field(name),
            kind,
            percent: 90,
            sampled: 10,
        };
        let columns = vec![
            found("Staff[Email]", ValueKind::EmailAddress),
            found("Staff[M]", ValueKind::MonthName),
        ];
        let file = Fixture::new()
            .table("Staff", &["Email", "Salary", "M"])
            .scan(ValueScan {
                columns,
                gaps: Vec::new(),
            });
        let slice = file.with_context(|cx| ExposureSlice::new(cx, cx.lineage.graph.id(ModelId(0))));
        let listed: Vec<_> = slice
            .personal
            .iter()
            .map(|column| (column.object.name.as_str(), column.percent))
            .collect();
        assert_eq!(listed, [("Email", Some(90)), ("Salary", None)]);
    }
}
