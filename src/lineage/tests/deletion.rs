//! Deletes objects from random models, and compares what then breaks with what was foretold.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::sample::Index;

use crate::fixture::Fixture;
use crate::lineage::{Effect, Lineage, Usage};
use crate::model::{Object, Table};

/// Makes one object of each recipe. It uses fields made before it, in a way that the first number picks.
fn model(recipes: &[(u8, Index, Index)]) -> Fixture {
    let mut fixture = Fixture::new()
        .table("A", &["a0", "a1", "key"])
        .table("B", &["b0", "b1"])
        .relationship("A[key]", "B[id]");
    let mut columns: Vec<String> = ["A[a0]", "A[a1]", "B[b0]", "B[b1]", "B[id]"]
        .map(String::from)
        .into();
    let mut measures = vec![String::from("M[first]")];
    fixture = fixture.measure(&measures[0], "1");
    for (at, (kind, one, other)) in recipes.iter().enumerate() {
        let (column, measure) = (one.get(&columns).clone(), other.get(&measures).clone());
        let (table, bare) = column.split_at(column.find('[').unwrap());
        let dax = match kind {
            0 => format!("SUM({column}) // {measure}"),
            1 => format!("SUMX({table}, {bare}) + {}", &measure[1..]),
            2 => format!(
                r#"VAR t = ADDCOLUMNS(VALUES({column}), "x", {measure}) RETURN MAXX(t, [x])"#
            ),
            _ => String::new(),
        };
        fixture = match kind {
            0..=2 => fixture.measure(measures.push_mut(format!("M[m{at}]")), &dax),
            3 => fixture.calculated_column(
                columns.push_mut(format!("{table}[c{at}]")),
                &format!("{bare} + 1"),
            ),
            4 => {
                columns.push(format!("T{at}[t{at}]"));
                fixture.calculated_table(
                    &format!("T{at}"),
                    &format!(r#"ROW("t{at}", MAX({column}))"#),
                    &[&format!("t{at}")],
                )
            }
            5 => fixture.role(&format!("R{at}"), table, &format!("{bare} = 1")),
            6 => fixture.card(&measure),
            _ => fixture.card(&column),
        };
    }
    fixture
}

fn without(fixture: &Fixture, names: &BTreeSet<String>) -> Fixture {
    fixture.clone().edit_model(|model| {
        model.tables.retain(|table| !names.contains(&table.name));
        for Table {
            name,
            columns,
            measures,
            ..
        } in &mut model.tables
        {
            columns.retain(|column| !names.contains(&format!("{name}[{}]", column.name)));
            measures.retain(|measure| !names.contains(&format!("{name}[{}]", measure.name)));
        }
    })
}

fn is_field(object: Object) -> bool {
    matches!(
        object,
        Object::Table(_) | Object::Column(_) | Object::Measure(_)
    )
}

/// What cannot be evaluated, found by resolving the damaged model afresh and without any code of impact.
fn broken(fixture: &Fixture) -> BTreeSet<String> {
    let (workspace, lineage) = fixture.build();
    let mut broken = BTreeSet::new();
    loop {
        let fails = |object: &Object| {
            let mut formulas = lineage.dax.of(*object).iter();
            formulas.any(|it| {
                it.unresolved.iter().any(|name| name.certain)
                    || it.references.iter().any(|to| broken.contains(&to.target))
            }) || matches!(object, Object::Column(id) if broken.contains(&id.table.into()))
                || matches!(object, Object::Visual(_))
                    && lineage.fields.of(&workspace, *object).any(|(_, field)| {
                        field.is_missing()
                            || field.objects.iter().any(|field| broken.contains(field))
                    })
        };
        let now: BTreeSet<Object> = workspace.objects().into_iter().filter(fails).collect();
        if now == broken {
            return broken
                .into_iter()
                .map(|object| lineage.graph.label(object))
                .collect();
        }
        broken = now;
    }
}

fn judged(lineage: &Lineage, verdicts: &[Usage]) -> BTreeSet<String> {
    let objects = lineage
        .graph
        .nodes()
        .map(|node| node.object)
        .filter(|object| is_field(*object));
    objects
        .filter(|it| {
            lineage
                .usage(*it)
                .is_some_and(|usage| verdicts.contains(&usage))
        })
        .map(|it| lineage.graph.label(it))
        .collect()
}

fn recipes() -> impl Strategy<Value = Vec<(u8, Index, Index)>> {
    prop::collection::vec((0..8u8, any::<Index>(), any::<Index>()), 1..16)
}

proptest! {
    #![proptest_config(super::seeded())]

    #[test]
    fn deleting_all_that_is_unused_breaks_nothing(recipes in recipes()) {
        let fixture = model(&recipes);
        let (_, lineage) = fixture.build();
        for verdicts in [&[Usage::Unused][..], &[Usage::Unused, Usage::UsedByUnused]] {
            prop_assert_eq!(broken(&without(&fixture, &judged(&lineage, verdicts))), BTreeSet::new());
        }
    }

    #[test]
    fn deleting_a_used_field_breaks_what_impact_foretold(recipes in recipes()) {
        let fixture = model(&recipes);
        let (workspace, lineage) = fixture.build();
        // A column of a calculated table cannot be deleted alone.
        let deletable = |name: &String| name.contains('[') && !name.contains("[t");
        for name in judged(&lineage, &[Usage::Used]).into_iter().filter(deletable) {
            let foretold = lineage.impact(&workspace, lineage.named(&name)).affected.into_iter().filter_map(|found| {
                let object = found.reached.object;
                let evaluated = is_field(object) || matches!(object, Object::Role(_) | Object::Visual(_));
                (evaluated && found.effect == Effect::Breaks).then(|| lineage.graph.label(object))
            });
            prop_assert_eq!(broken(&without(&fixture, &[name].into())), foretold.collect::<BTreeSet<_>>());
        }
    }
}
