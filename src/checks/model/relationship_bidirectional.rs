use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::Join;
use crate::model::{Cardinality, ColumnId, Direction};
use crate::text::{count, list};

pub(super) const CHECK: Check = Check {
    id: "relationship-bidirectional",
    severity: Severity::Info,
    needs: &[Need::Model],
    title: "Relationship that filters both ways",
    finds: "A relationship that filters in both directions, unless it is one-to-one, carries \
        row-level security or joins a bridge table.",
    why: "Filters then reach tables that the author may not expect, and queries slow down, most of \
        all on many-to-many relationships and large keys.",
    fix: "Filter in one direction, and use CROSSFILTER in the measures that need the other.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
        "https://learn.microsoft.com/power-bi/guidance/relationships-bidirectional-filtering",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((model, _)) = cx.model() else { return };
    let (costly, cheap): (Vec<&Join>, Vec<_>) = cx
        .joins()
        .iter()
        .filter(|join| {
            cx.workspace[join.id].cross_filter == Direction::Both && !is_exempt(cx, join)
        })
        .partition(|join| is_costly(cx, join));
    let relationships: Vec<_> = costly.iter().chain(&cheap).map(|join| join.id).collect();
    if relationships.is_empty() {
        return;
    }

    let mut message = format!(
        "Filters pass both ways along {}: {}.",
        count(relationships.len(), "relationship"),
        list(relationships.iter().map(|id| cx.label(*id)), 3)
    );
    let mut severity = Severity::Info;
    if !costly.is_empty() {
        message += &format!(
            " Many-to-many or a large key makes that costly for {} of them.",
            costly.len()
        );
        severity = Severity::Warning;
    }
    out.add(model, message)
        .also(relationships)
        .severity(severity);
}

/// Whether it is inactive, or has a reason to filter both ways.
fn is_exempt(cx: &Context, join: &Join) -> bool {
    // A bridge holds little but the keys of the tables that it links.
    let keys = cx.lineage.joins.hops(join.from.table).len();
    let is_bridge = keys >= 2 && cx.workspace[join.from.table].columns.len() <= keys + 1;

    let relationship = &cx.workspace[join.id];
    relationship.inactive
        || relationship.cardinality == Cardinality::OneToOne
        || relationship.security_filter == Direction::Both
        || is_bridge
}

fn is_costly(cx: &Context, join: &Join) -> bool {
    let limit = cx.config.thresholds.bidirectional_key_values;
    let is_large = |column: ColumnId| {
        let values = cx.workspace[column]
            .size
            .as_ref()
            .and_then(|size| size.cardinality);
        values.is_some_and(|values| values > limit)
    };
    cx.workspace[join.id].cardinality == Cardinality::ManyToMany
        || is_large(join.from)
        || is_large(join.to)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn both_ways(cardinality: Cardinality) -> Fixture {
        Fixture::new().relationship_with("Sales[Key]", "Item[Key]", |link| {
            link.cross_filter = Direction::Both;
            link.cardinality = cardinality;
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
        let large = both_ways(Cardinality::ManyToOne).edit_column("Item[Key]", |column| {
            column.size.get_or_insert_default().cardinality = Some(11)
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
