//! Views that ask the same question of the graph give the same answer as `impact`.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::open_fixture;
use crate::fixture::Fixture;
use crate::lineage::{Effect, Flow};
use crate::model::{Kind, Place, ReferenceClass};
use crate::output::views::explore::lineage::{LineageRequest, LineageRows, LineageScope};
use crate::{Analysis, ExportFormat, ExportOptions, ImpactDocument};

type Ids = BTreeSet<String>;

/// A parameter gives the server of `Sales`. One page filters by `Region[Name]`, and the report by
/// `Date[Year]`. No visual shows either of those.
fn filtered_report() -> Analysis {
    let query = r#"Sql.Database(Server, "shop"){[Schema = "dbo", Item = "sales"]}[Data]"#;
    let model = Fixture::new()
        .shared_query("Server", r#""sql01" meta [IsParameterQuery = true]"#)
        .table("Sales", &["Amount", "Qty"])
        .query("Sales", query)
        .table("Region", &["Name"])
        .table("Date", &["Year"])
        .measure("Sales[Total]", "SUM(Sales[Amount])");
    let filter = |field| model.reference(field, ReferenceClass::Live, Place::Filter);

    let file = model
        .clone()
        .card("Sales[Total]")
        .card("Sales[Qty]")
        .visual("textbox", &[])
        .edit_page(|page| page.references.push(filter("Region[Name]")))
        .page("Next")
        .card("Sales[Total]")
        .edit_report(|report| report.references.push(filter("Date[Year]")));
    open_fixture(&file)
}

fn ids_of_kind(document: &ImpactDocument, kind: Kind, effect: Option<Effect>) -> Ids {
    document
        .affected
        .iter()
        .filter(|entry| entry.kind == kind && entry.certain)
        .filter(|entry| effect.is_none() || entry.effect == effect)
        .map(|entry| entry.id.to_string())
        .collect()
}

fn explorer_data(analysis: &Analysis) -> Value {
    let page = analysis
        .export(ExportFormat::Html, &ExportOptions::new())
        .unwrap();
    let (_, rest) = page.split_once(r#"id="objects">"#).unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

/// The items of one set, read as `explorer.js` reads them.
fn unpack(data: &Value, sets: &str, position: &Value) -> Ids {
    let sets: Vec<(Vec<usize>, Vec<usize>)> = serde_json::from_value(data[sets].clone()).unwrap();
    let mut pending = Vec::from_iter(position.as_u64().map(|position| position as usize));
    let mut ids = Ids::new();
    while let Some(set) = pending.pop() {
        let (items, includes) = &sets[set];
        ids.extend(
            items
                .iter()
                .map(|item| data["items"][item]["id"].as_str().unwrap().to_owned()),
        );
        pending.extend(includes);
    }
    ids
}

/// What the Lineage view lists as certain on one side of an object.
fn in_lineage_view(analysis: &Analysis, id: &str, flow: Flow, kind: Kind) -> Ids {
    let request = LineageRequest {
        focus: serde_json::from_value(json!(id)).unwrap(),
        scope: LineageScope {
            flow: Some(flow),
            ..LineageScope::default()
        },
    };
    let rows = LineageRows::new(&analysis.context(), &request).rows;
    rows.iter()
        .filter(|row| row.object.kind == kind && row.certain)
        .map(|row| row.object.id.to_string())
        .collect()
}

/// The visuals of the diagram around an object, whatever leads to them.
fn visuals_in_diagram(analysis: &Analysis, id: &str) -> Ids {
    let object = analysis.object(id).unwrap();
    let dot = super::super::Diagram::around(analysis, object).dot();
    dot.lines()
        .filter(|line| line.contains("\\n(visual)"))
        .map(|line| line.split_whitespace().next().unwrap()[1..].to_owned())
        .collect()
}

/// Asks every view about every object, and gives the most visuals that one object breaks.
fn assert_agreement(analysis: &Analysis) -> usize {
    let data = explorer_data(analysis);
    let mut most_broken = 0;
    for item in data["items"].as_array().unwrap() {
        let id = item["id"].as_str().unwrap();
        let kind = item["kind"].as_str().unwrap();
        let name = format!("{kind} {}", item["label"]);
        let impact = analysis.impact(id).unwrap();

        let broken = ids_of_kind(&impact, Kind::Visual, Some(Effect::Breaks));
        assert_eq!(
            unpack(&data, "visualSets", &item["brokenVisuals"]),
            broken,
            "{name}"
        );
        most_broken = most_broken.max(broken.len());

        if kind != "visual" {
            let visuals = impact
                .affected
                .iter()
                .filter(|entry| entry.kind == Kind::Visual);
            let affected: Ids = visuals.map(|entry| entry.id.to_string()).collect();
            assert_eq!(visuals_in_diagram(analysis, id), affected, "{name}");
        }

        // The view opens on the overview for a model or a report. It follows data and not harm, so
        // it may also list a visual that would only lose its sort order, say.
        if !["model", "report"].contains(&kind) {
            let fed = in_lineage_view(analysis, id, Flow::Downstream, Kind::Visual);
            assert!(fed.is_superset(&broken), "{name}");
        }
    }
    most_broken
}

#[test]
fn the_views_agree_on_filters_and_a_parameter() {
    let analysis = filtered_report();
    assert_agreement(&analysis);

    for (name, visuals) in [("Region[Name]", 2), ("Date[Year]", 3), ("Server", 3)] {
        let impact = analysis.impact(name).unwrap();
        let broken = ids_of_kind(&impact, Kind::Visual, Some(Effect::Breaks));
        let id = impact.object.to_string();
        assert_eq!(broken.len(), visuals, "{name}");
        assert_eq!(
            in_lineage_view(&analysis, &id, Flow::Downstream, Kind::Visual),
            broken
        );
    }
}

#[test]
fn the_views_agree_on_what_is_behind_a_filtered_visual() {
    let analysis = filtered_report();
    let upstream = analysis.upstream("V1 on page Main").unwrap();
    let id = upstream.object.to_string();

    let columns = ids_of_kind(&upstream, Kind::Column, None);
    assert_eq!(columns.len(), 3);
    assert_eq!(
        in_lineage_view(&analysis, &id, Flow::Upstream, Kind::Column),
        columns
    );

    let data = explorer_data(&analysis);
    let item = data["items"]
        .as_array()
        .unwrap()
        .iter()
        .find(|item| item["id"] == id);
    let source_columns = unpack(&data, "sourceColumnSets", &item.unwrap()["sourceColumns"]);
    assert_eq!(source_columns.len(), 1);
    assert_eq!(
        ids_of_kind(&upstream, Kind::SourceColumn, None),
        source_columns
    );
}

#[test]
fn the_overview_is_the_same_in_the_lineage_view_and_in_a_diagram() {
    let analysis = filtered_report();
    let request = LineageRequest {
        focus: None,
        scope: LineageScope::default(),
    };
    let rows = LineageRows::new(&analysis.context(), &request).rows;
    let in_view: Ids = rows
        .iter()
        .map(|row| format!("  n{} -> n{};", row.via.id, row.object.id))
        .collect();

    let dot = analysis
        .export(ExportFormat::Dot, &ExportOptions::new())
        .unwrap();
    let in_diagram = dot
        .lines()
        .filter(|line| line.contains(" -> "))
        .map(String::from);
    assert_eq!(in_diagram.collect::<Ids>(), in_view);

    // The source feeds one table. One page shows three tables, and the other two.
    assert_eq!(in_view.len(), 6);
}

#[test]
#[cfg(not(target_arch = "wasm32"))]
fn the_views_agree_on_the_sample() {
    let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/sample/current");
    let analysis = Analysis::open(&crate::LocalFiles, &[sample], &crate::Options::new()).unwrap();
    assert!(assert_agreement(&analysis) >= 17);
}
