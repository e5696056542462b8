use std::collections::{BTreeMap, BTreeSet};

use super::secured;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::TableId;
use crate::publish::roles::{self, RoleReach};
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "rls-filter-goes-nowhere",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "Row filter does not reach the data",
    finds: "A row filter on a table whose links to the fact tables are all inactive, or run \
        against the direction in which security flows.",
    why: "The role looks as if it works, since its own table is filtered, but its members see \
        every fact row.",
    fix: "Make the relationship active, or open it and tick \"Apply security filter in both \
        directions\".",
    sources: &[
        "https://learn.microsoft.com/power-bi/guidance/relationships-active-inactive",
        "https://learn.microsoft.com/fabric/security/service-admin-row-level-security",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((model, _)) = cx.model() else { return };
    let roles = roles::of_model(cx.workspace, cx.lineage, model);
    if roles.is_empty() {
        return;
    }

    let facts = secured::fact_tables(cx, model);
    for reach in &roles {
        for dead_end in dead_ends(cx, reach, &facts) {
            report(cx, out, reach, dead_end);
        }
    }
}

fn report(cx: &Context, out: &mut Findings, reach: &RoleReach, dead_end: DeadEnd) {
    let DeadEnd {
        table,
        missed_facts,
    } = dead_end;
    let message = format!(
        "The role {} filters {}, but no relationship carries that filter on to {}. Its members see \
         every row there.",
        cx.label(reach.role),
        cx.label(table),
        list(missed_facts.iter().map(|fact| cx.label(*fact)), 4)
    );

    let finding = out
        .add(reach.role, message)
        .key(cx.label(table))
        .also([table])
        .also(missed_facts);
    if let Some(formula) = reach[table].filter.and_then(|site| cx.lineage.dax.at(site)) {
        finding.at(formula.site, formula.root().span());
    }
}

/// A filtered table that secures none of the fact tables that it is linked to.
pub(super) struct DeadEnd {
    table: TableId,
    pub missed_facts: Vec<TableId>,
}

pub(super) fn dead_ends(
    cx: &Context,
    reach: &RoleReach,
    facts: &BTreeSet<TableId>,
) -> Vec<DeadEnd> {
    let mut neighbours: BTreeMap<TableId, Vec<TableId>> = BTreeMap::new();
    for (many, one) in secured::links(cx, reach.role.model) {
        neighbours.entry(many).or_default().push(one);
        neighbours.entry(one).or_default().push(many);
    }

    // Tables that are linked to each other lead to the same facts, so one walk serves them all.
    let mut candidates = filters_meant_to_propagate(cx, reach, facts);
    let mut dead_ends = Vec::new();
    while let Some(&start) = candidates.first() {
        let (linked_facts, dimensions): (Vec<_>, Vec<_>) =
            linked_up_to_facts(start, &neighbours, facts)
                .into_iter()
                .partition(|table| facts.contains(table));
        let is_secured = |fact: &TableId| reach[*fact].limits_rows() || reach[*fact].hidden;
        let misses_all = !linked_facts.is_empty() && !linked_facts.iter().any(is_secured);

        for table in dimensions {
            let was_candidate = candidates.remove(&table);
            if was_candidate && misses_all {
                dead_ends.push(DeadEnd {
                    table,
                    missed_facts: linked_facts.clone(),
                });
            }
        }
    }
    dead_ends
}

/// The filtered tables whose filter has no purpose unless it reaches the facts. That leaves out the
/// facts themselves, a table that another filter reads, and one that `FALSE()` shuts.
fn filters_meant_to_propagate(
    cx: &Context,
    reach: &RoleReach,
    facts: &BTreeSet<TableId>,
) -> BTreeSet<TableId> {
    let mut tables = BTreeSet::new();
    let mut read_by_others = BTreeSet::new();
    for (table, site) in reach.filters() {
        let Some(formula) = cx.lineage.dax.at(site) else {
            continue;
        };
        let read = secured::tables_read(cx, formula);
        read_by_others.extend(read.into_iter().filter(|other| *other != table));

        let is_shut = formula.value(formula.root()).boolean() == Some(false);
        if !is_shut && !facts.contains(&table) {
            tables.insert(table);
        }
    }
    &tables - &read_by_others
}

/// The tables that any chain of relationships leads to, without going on from a fact table.
fn linked_up_to_facts(
    start: TableId,
    neighbours: &BTreeMap<TableId, Vec<TableId>>,
    facts: &BTreeSet<TableId>,
) -> BTreeSet<TableId> {
    let mut seen = BTreeSet::from([start]);
    let mut pending = vec![start];
    while let Some(table) = pending.pop() {
        for &next in neighbours.get(&table).into_iter().flatten() {
            if seen.insert(next) && !facts.contains(&next) {
                pending.push(next);
            }
        }
    }
    seen
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::{Direction, Relationship};

    fn users(edit: fn(&mut Relationship)) -> Fixture {
        let related = secured::sales().table("User", &["Mail"]).relationship_with(
            "User[Region]",
            "Region[Name]",
            edit,
        );
        related.role("Readers", "User", "User[Mail] = USERPRINCIPALNAME()")
    }

    #[test]
    fn the_security_direction_counts_and_the_cross_filter_does_not() {
        users(|link| link.cross_filter = Direction::Both).assert_fires(
            &CHECK,
            Severity::Warning,
            "on to Sales",
        );
        users(|link| link.security_filter = Direction::Both).assert_silent(&CHECK);
    }

    #[test]
    fn an_inactive_relationship_carries_nothing() {
        let inactive = secured::sales().edit_model(|model| model.relationships[0].inactive = true);
        inactive
            .role("North", "Region", "Region[Name] = 1")
            .assert_subjects(&CHECK, &["North"]);
    }

    #[test]
    fn a_user_table_may_be_looked_up_or_shut() {
        users(|_| ())
            .role("Readers", "Region", "Region[Name] IN VALUES(User[Region])")
            .assert_silent(&CHECK);
        secured::sales()
            .relationship("User[Region]", "Region[Name]")
            .role("R", "User", "FALSE()")
            .assert_silent(&CHECK);
    }
}
