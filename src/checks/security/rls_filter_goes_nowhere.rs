use crate::checks::{Check, Context, Findings, Need, Severity};
use std::collections::{BTreeMap, BTreeSet};

use super::secured;
use crate::model::TableId;
use crate::publish::roles::RoleReach;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "rls-filter-goes-nowhere",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Dax],
    title: "Row filter does not reach the data",
    finds: "A row filter on a table whose links to the fact tables are all inactive, or run against the \
        direction in which security flows.",
    why: "The role looks as if it works, since its own table is filtered, but its members see every fact \
        row.",
    fix: "Make the relationship active, or open it and tick \"Apply security filter in both directions\".",
    sources: &[
        "https://learn.microsoft.com/power-bi/guidance/relationships-active-inactive",
        "https://learn.microsoft.com/fabric/security/service-admin-row-level-security",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (model, roles) in secured::models(cx) {
        let facts = secured::fact_tables(cx, model);
        for reach in &roles {
            for (table, missed) in dead_ends(cx, reach, &facts) {
                let message = format!(
                    "The role {} filters {}, but no relationship carries that filter on to {}. Its members see every row there.",
                    cx.label(reach.role),
                    cx.label(table),
                    list(missed.iter().map(|fact| cx.label(*fact)), 4)
                );
                let finding = out
                    .add(reach.role, message)
                    .key(cx.label(table))
                    .also([table])
                    .also(missed);
                if let Some(formula) = reach[table].filter.and_then(|site| cx.lineage.dax.at(site))
                {
                    finding.at(formula.site, formula.root().span());
                }
            }
        }
    }
}

/// Each filtered table that secures none of the fact tables that it is linked to, with those tables.
pub(super) fn dead_ends(
    cx: &Context,
    reach: &RoleReach,
    facts: &BTreeSet<TableId>,
) -> Vec<(TableId, Vec<TableId>)> {
    let filters: Vec<_> = reach
        .filters()
        .filter_map(|(table, site)| Some((table, cx.lineage.dax.at(site)?)))
        .collect();
    let looked_up: BTreeSet<TableId> = filters
        .iter()
        .flat_map(|(table, formula)| {
            secured::tables_read(cx, formula)
                .into_iter()
                .filter(move |read| read != table)
        })
        .collect();
    let mut candidates: BTreeSet<TableId> = filters
        .into_iter()
        .filter(|(table, _)| !facts.contains(table) && !looked_up.contains(table))
        .filter(|(_, formula)| formula.value(formula.root()).boolean() != Some(false))
        .map(|(table, _)| table)
        .collect();
    let mut neighbours: BTreeMap<TableId, Vec<TableId>> = BTreeMap::new();
    for (many, one) in secured::links(cx, reach.role.model) {
        neighbours.entry(many).or_default().push(one);
        neighbours.entry(one).or_default().push(many);
    }
    let mut found = Vec::new();
    // Tables that are linked to each other lead to the same facts, so one walk serves them all.
    while let Some(&start) = candidates.first() {
        let (linked, others): (Vec<_>, Vec<_>) = up_to_facts(start, &neighbours, facts)
            .into_iter()
            .partition(|table| facts.contains(table));
        let is_missed = !linked.is_empty()
            && !linked
                .iter()
                .any(|fact| reach[*fact].limits_rows() || reach[*fact].hidden);
        let filtered = others
            .into_iter()
            .filter(|table| candidates.remove(table) && is_missed);
        found.extend(filtered.map(|table| (table, linked.clone())));
    }
    found
}

/// The tables that any chain of relationships leads to, without going on from a fact table.
fn up_to_facts(
    start: TableId,
    neighbours: &BTreeMap<TableId, Vec<TableId>>,
    facts: &BTreeSet<TableId>,
) -> BTreeSet<TableId> {
    let (mut seen, mut open) = (BTreeSet::from([start]), vec![start]);
    while let Some(table) = open.pop() {
        let next = neighbours.get(&table).into_iter().flatten();
        open.extend(next.filter(|next| seen.insert(**next) && !facts.contains(next)));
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
