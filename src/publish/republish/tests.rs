use super::fates;
use crate::fixture::Fixture;
use crate::model::RefreshPolicy;

fn entries(fixture: &Fixture) -> Vec<String> {
    let entries = fixture.with_context(|cx| fates(cx.baseline.unwrap(), cx.version()));
    entries
        .iter()
        .map(|entry| format!("{:?} {}: {}", entry.fate, entry.what, entry.detail))
        .collect()
}

fn shop(name: &str) -> Fixture {
    Fixture::new()
        .named(name)
        .query("Sales", r#"Sql.Database("sql01", "shop")"#)
        .card("Sales[Qty]")
}

/// The published version of A has something of every kind to lose, and B has nothing.
fn published_a() -> Fixture {
    shop("A")
        .table("Sales", &["Qty"])
        .query("Sales", r#"Sql.Database("sql09", "shop")"#)
        .role("North", "Sales", "FALSE()")
        .edit_table("Sales", |table| {
            table.refresh_policy = Some(RefreshPolicy::default())
        })
        .edit(|contents| contents.inputs[0].label = Some("Secret".into()))
}

#[test]
fn a_model_has_the_same_fates_beside_another_and_each_names_its_file() {
    let b = || shop("B").table("Sales", &["Qty"]);
    let alone = [
        ("A", shop("A").baseline(published_a())),
        ("B", b().baseline(b())),
    ];
    let both = entries(&b().beside(shop("A")).baseline(published_a().beside(b())));

    for (name, fixture) in alone {
        let mut expected = entries(&fixture);
        expected.retain(|entry| !entry.contains("Links and permissions"));

        let suffix = format!(" ({name}.pbix)");
        let beside: Vec<_> = both
            .iter()
            .filter_map(|entry| entry.strip_suffix(&suffix))
            .collect();
        assert_eq!(beside, expected);
    }
}

#[test]
fn what_the_published_version_had_is_named() {
    let all = entries(&shop("A").baseline(published_a())).join("\n");
    for words in [
        "1 visual will break",
        "signs in to sql01 / shop",
        "history loaded into Sales",
        "check North",
        "so Secret stays",
    ] {
        assert!(all.contains(words), "{words:?} is not in {all}");
    }
}
