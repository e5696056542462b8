use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::Cardinality;

pub(super) const CHECK: Check = Check {
    id: "relationship-orphan-rows",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Sizes],
    title: "Rows with no match",
    finds: "An active relationship whose stored statistics show keys on the many side that the one side \
            lacks.",
    why: "Those rows are grouped under \"(Blank)\" in visuals and slicers, and drop out when a reader picks \
          any other value.",
    fix: "Add the missing rows to the table on the one side, or give unknown keys a row of their own.",
    sources: &[
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let ws = cx.workspace;
    for join in cx.joins().iter().filter(|join| !join.automatic) {
        let relationship = &ws[join.id];
        // Under a refresh policy the file holds only a sample. Many-to-many has no blank row.
        let sampled = [join.from, join.to]
            .iter()
            .any(|column| ws[column.table].refresh_policy.is_some());
        let exempt =
            sampled || relationship.inactive || relationship.cardinality == Cardinality::ManyToMany;
        if relationship.has_orphans == Some(true) && !exempt {
            let (from, to) = (cx.label(join.from), cx.label(join.to));
            // A column that is related to several tables is meant to match only one of them on each row.
            let mut others = cx
                .lineage
                .joins
                .hops(join.from.table)
                .iter()
                .filter_map(|hop| cx.lineage.joins.get(hop.id));
            let shared = others
                .any(|other| other.from == join.from && other.id != join.id && !other.automatic);
            out.add(
                join.id,
                format!("Some rows of {from} have no match in {to}, and appear as \"(Blank)\"."),
            )
            .also([join.from, join.to])
            .at_most(if shared {
                Severity::Info
            } else {
                Severity::Warning
            });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn orphaned(inactive: bool) -> Fixture {
        let fixture = Fixture::new().sized("Sales[Key]", 1);
        fixture.relationship_with("Sales[Key]", "Item[Key]", |it| {
            (it.has_orphans, it.inactive) = (Some(true), inactive)
        })
    }

    #[test]
    fn only_an_active_relationship_over_whole_tables_counts() {
        orphaned(false).assert_fires(&CHECK, Severity::Warning, "no match in Item[Key]");
        orphaned(false)
            .relationship("Sales[Key]", "Service[Key]")
            .assert_fires(&CHECK, Severity::Info, "Item");
        orphaned(true).assert_silent(&CHECK);
        orphaned(false)
            .edit_table("Item", |table| {
                table.refresh_policy = Some(Default::default())
            })
            .assert_silent(&CHECK);
    }
}
