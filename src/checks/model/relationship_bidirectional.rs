use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::Join;
use crate::model::{Cardinality, ColumnId, Direction};
use crate::text::{count, list};

pub(super) const CHECK: Check = Check {
    id: "relationship-bidirectional",
    severity: Severity::Info,
    needs: &[Need::Model],
    title: "Relationship that filters both ways",
    finds: "A relationship that filters in both directions, unless it is one-to-one, carries row-level \
            security or joins a bridge table.",
    why: "Filters then reach tables that the author may not expect, and queries slow down, most of all on \
          many-to-many relationships and large keys.",
    fix: "Filter in one direction, and use CROSSFILTER in the measures that need the other.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
        "https://learn.microsoft.com/power-bi/guidance/relationships-bidirectional-filtering",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let ws = cx.workspace;
    for joins in cx.joins().chunk_by(|a, b| a.id.model == b.id.model) {
        let both_ways = joins
            .iter()
            .filter(|join| ws[join.id].cross_filter == Direction::Both && !is_needed(cx, join));
        let (mut found, plain): (Vec<&Join>, Vec<_>) =
            both_ways.partition(|join| is_costly(cx, join));
        let costly = found.len();
        found.extend(plain);
        if found.is_empty() {
            continue;
        }
        let names = list(found.iter().map(|join| cx.label(join.id)), 3);
        let mut message = format!(
            "Filters pass both ways along {}: {names}.",
            count(found.len(), "relationship")
        );
        if costly > 0 {
            message +=
                &format!(" Many-to-many or a large key makes that costly for {costly} of them.");
        }
        let severity = if costly > 0 {
            Severity::Warning
        } else {
            Severity::Info
        };
        out.add(joins[0].id.model, message)
            .also(found.iter().map(|join| join.id))
            .severity(severity);
    }
}

fn is_needed(cx: &Context, join: &Join) -> bool {
    let relationship = &cx.workspace[join.id];
    // A bridge holds little but the keys of the tables that it links.
    let keys = cx.lineage.joins.hops(join.from.table).len();
    let is_bridge = keys >= 2 && cx.workspace[join.from.table].columns.len() <= keys + 1;
    relationship.inactive
        || relationship.cardinality == Cardinality::OneToOne
        || relationship.security_filter == Direction::Both
        || is_bridge
}

fn is_costly(cx: &Context, join: &Join) -> bool {
    let values = |column: ColumnId| {
        cx.workspace[column]
            .size
            .as_ref()
            .and_then(|size| size.cardinality)
    };
    cx.workspace[join.id].cardinality == Cardinality::ManyToMany
        || values(join.from).max(values(join.to))
            > Some(cx.config.thresholds.bidirectional_key_values)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn both_ways(cardinality: Cardinality) -> Fixture {
        Fixture::new().relationship_with("Sales[Key]", "Item[Key]", |it| {
            (it.cross_filter, it.cardinality) = (Direction::Both, cardinality)
        })
    }

    #[test]
    fn many_to_many_or_a_large_key_makes_it_a_warning() {
        both_ways(Cardinality::ManyToOne).assert_fires(
            &CHECK,
            Severity::Info,
            "Sales[Key] → Item[Key]",
        );
        both_ways(Cardinality::ManyToMany).assert_fires(&CHECK, Severity::Warning, "costly");
        let large = both_ways(Cardinality::ManyToOne).edit_column("Item[Key]", |it| {
            it.size.get_or_insert_default().cardinality = Some(11)
        });
        large
            .config("[thresholds]\nbidirectional-key-values = 10")
            .assert_fires(&CHECK, Severity::Warning, "costly");
    }

    #[test]
    fn one_to_one_and_bridges_need_it() {
        both_ways(Cardinality::OneToOne).assert_silent(&CHECK);
        both_ways(Cardinality::ManyToOne)
            .relationship("Sales[Shop]", "Shop[Key]")
            .assert_silent(&CHECK);
    }
}
