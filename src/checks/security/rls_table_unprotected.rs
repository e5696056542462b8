use crate::checks::{Check, Context, Findings, Need, Severity};
use std::collections::{BTreeMap, BTreeSet};

use super::{identity, rls_calculated_table_copy, rls_filter_goes_nowhere, secured};
use crate::identifier::split_words;
use crate::model::{Object, RoleId, TableId};
use crate::privacy::sensitive::Sensitive;
use crate::publish::exposure::holds_data;
use crate::publish::roles::{RoleReach, TableAccess};

pub(super) const CHECK: Check = Check {
    id: "rls-table-unprotected",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "Table left open by a role",
    finds: "A table that a filtering role does not reach, although it holds facts, sensitive columns, or the \
        list of users that the role looks up.",
    why: "Members can query every row of it, whether or not a visual shows it.",
    fix: "Relate it to a secured table, or give it a filter of its own in each role. If everyone may see \
        it, suppress this finding.",
    sources: &["https://learn.microsoft.com/power-bi/guidance/rls-guidance"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (model, roles) in secured::models(cx) {
        let facts = secured::fact_tables(cx, model);
        let figures = facts
            .iter()
            .filter(|fact| !is_exchange_rates(&cx.workspace[**fact].name));
        let sensitive: Vec<_> = cx
            .workspace
            .model_columns(model)
            .filter(|(_, column)| Sensitive::of(column).is_some_and(|kind| !kind.is_contact()))
            .map(|(id, _)| id)
            .collect();
        let mut open: BTreeMap<TableId, (&str, Vec<RoleId>)> = BTreeMap::new();
        for reach in roles.iter().filter(|reach| reach.filters_rows()) {
            let mut matters: BTreeMap<TableId, &str> = figures
                .clone()
                .map(|fact| (*fact, "figures that the report adds up"))
                .collect();
            matters.extend(
                sensitive
                    .iter()
                    .filter(|column| !reach.hides(**column))
                    .map(|column| (column.table, "sensitive columns")),
            );
            matters.extend(
                user_lists(cx, reach)
                    .into_iter()
                    .map(|table| (table, "the list of users and what each may see")),
            );
            // Other checks name the cause of these more exactly.
            for missed in rls_filter_goes_nowhere::dead_ends(cx, reach, &facts)
                .into_iter()
                .flat_map(|(_, missed)| missed)
            {
                matters.remove(&missed);
            }
            matters.retain(|table, _| {
                rls_calculated_table_copy::restricted_sources(cx, reach, *table).is_empty()
            });
            for (table, holds) in matters {
                if reach[table].access() == TableAccess::Open && holds_data(&cx.workspace[table]) {
                    open.entry(table)
                        .or_insert((holds, Vec::new()))
                        .1
                        .push(reach.role);
                }
            }
        }
        for (table, (holds, roles)) in open {
            let message = format!(
                "Members of {} see every row of {}, which holds {holds}.",
                secured::the_roles(cx, &roles),
                cx.label(table)
            );
            out.add(table, message).also(roles);
        }
    }
}

/// Such a table is shaped like facts, but what it holds is public.
fn is_exchange_rates(table: &str) -> bool {
    let words = split_words(table);
    let has = |any: &[&str]| words.iter().any(|word| any.contains(&word.as_str()));
    has(&["exchange", "currency", "fx"]) && has(&["rate", "rates"])
        || has(&["exchange"]) && has(&["currency"])
}

fn user_lists(cx: &Context, reach: &RoleReach) -> BTreeSet<TableId> {
    let formulas = reach
        .filters()
        .filter_map(|(_, site)| cx.lineage.dax.at(site));
    let compared = formulas.flat_map(|formula| {
        identity::compared_with(formula, identity::FUNCTIONS)
            .into_iter()
            .filter_map(|other| formula.target(other))
    });
    compared
        .filter(|object| matches!(object, Object::Column(_)))
        .filter_map(Object::table)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn north() -> Fixture {
        secured::sales()
            .relationship("Sales[Day]", "Date[Day]")
            .role("North", "Region", "Region[Name] = 1")
    }

    #[test]
    fn a_second_fact_table_is_open_and_a_dimension_may_be() {
        north().assert_silent(&CHECK);
        let budget = north()
            .relationship("Budget[Day]", "Date[Day]")
            .measure("Budget[Rows]", "COUNTROWS(Budget)");
        budget
            .role("South", "Region", "Region[Name] = 2")
            .assert_fires(
                &CHECK,
                Severity::Warning,
                "North and South see every row of Budget",
            );
    }

    #[test]
    fn exchange_rates_are_no_secret() {
        let with = |table: &str| {
            let measure = format!("{table}[Mean]");
            north()
                .relationship(&format!("{table}[Day]"), "Date[Day]")
                .measure(&measure, &format!("COUNTROWS({table})"))
        };
        with("FxRates").assert_silent(&CHECK);
        with("PayRates").assert_subjects(&CHECK, &["PayRates"]);
    }

    #[test]
    fn sensitive_columns_count_unless_the_role_hides_them() {
        let staff = north().table("Staff", &["Salary"]);
        staff.assert_subjects(&CHECK, &["Staff"]);
        staff
            .edit_role("North", secured::hiding("Staff[Salary]"))
            .assert_silent(&CHECK);
    }

    #[test]
    fn the_list_of_users_is_open_until_it_is_filtered_too() {
        let lookup = "Region[Name] = LOOKUPVALUE(User[Region], User[Mail], USERPRINCIPALNAME())";
        let users = secured::sales()
            .table("User", &["Mail", "Region"])
            .role("R", "Region", lookup);
        users.assert_fires(&CHECK, Severity::Warning, "the list of users");
        users.role("R", "User", "FALSE()").assert_silent(&CHECK);
    }

    #[test]
    fn a_filter_that_goes_nowhere_is_left_to_its_own_check() {
        let users = secured::sales().relationship("User[Region]", "Region[Name]");
        users
            .role("R", "User", "User[Region] = 1")
            .assert_silent(&CHECK);
    }
}
