//! A one-page report for tests, described once and written out in both formats.

use serde_json::{Map, Value, json};

use super::PbirFile;
use crate::model::Report;

/// `@a` is an alias, and anything else a table.
pub(crate) fn source(table: &str) -> Value {
    match table.strip_prefix('@') {
        Some(alias) => json!({"SourceRef": {"Source": alias}}),
        None => json!({"SourceRef": {"Entity": table}}),
    }
}

pub(crate) fn col(table: &str, name: &str) -> Value {
    json!({"Column": {"Expression": source(table), "Property": name}})
}

pub(crate) fn mea(table: &str, name: &str) -> Value {
    json!({"Measure": {"Expression": source(table), "Property": name}})
}

pub(crate) fn literal(value: &str) -> Value {
    json!({"expr": {"Literal": {"Value": value}}})
}

/// The condition that a column is one saved value.
pub(crate) fn is_in(table: &str, column: &str, value: &str) -> Value {
    let test = json!({"In": {"Expressions": [col("@t", column)], "Values": [[{"Literal": {"Value": value}}]]}});
    json!({"Version": 2, "From": [{"Name": "t", "Entity": table, "Type": 0}], "Where": [{"Condition": test}]})
}

/// Its parts are written as PBIR has them.
#[derive(Default, Clone)]
pub(crate) struct Sketch {
    pub containers: Vec<Value>,
    pub page_filters: Vec<Value>,
    pub page_hidden: bool,
    pub bookmarks: Vec<Value>,
    pub report_measures: Vec<Value>,
}

impl Sketch {
    /// A table visual, `v0`, whose fields have the ids `q0`, `q1` and so on.
    pub fn showing(fields: &[Value]) -> Self {
        let projection = |(field, index)| json!({"field": field, "queryRef": format!("q{index}")});
        let projections: Vec<Value> = fields.iter().zip(0..).map(projection).collect();
        let visual = json!({"visualType": "tableEx", "query": {"queryState": {"Values": {"projections": projections}}}});
        Self {
            containers: vec![json!({"name": "v0", "visual": visual})],
            ..Self::default()
        }
    }

    /// Sets a member of the first visual, by a path such as `visual/objects/values`.
    pub fn with(mut self, path: &str, value: Value) -> Self {
        *path.split('/').fold(&mut self.containers[0], |json, key| {
            match key.parse::<usize>() {
                Ok(index) => &mut json[index],
                Err(_) => &mut json[key],
            }
        }) = value;
        self
    }

    /// The report, after asserting that both formats give the same one and neither has a gap.
    #[track_caller]
    pub fn read(&self) -> Report {
        let mut gaps = Vec::new();
        let legacy = super::legacy(
            &self.layout().to_string(),
            "Test.pbix",
            "Report/Layout",
            &mut gaps,
        );
        let files = self.definition();
        let files: Vec<_> = files
            .iter()
            .map(|(path, text)| PbirFile {
                path,
                display: path,
                text,
            })
            .collect();
        let pbir = super::pbir(&files, Some("Test.pbix"), &mut gaps, &mut Vec::new());
        assert_eq!(gaps, []);
        assert_eq!(
            Report {
                format: pbir.format,
                sizes: pbir.sizes,
                ..legacy
            },
            pbir
        );
        pbir
    }

    fn extension(&self) -> Value {
        json!({"name": "extension", "entities": [{"name": "Orders", "measures": self.report_measures}]})
    }

    pub fn definition(&self) -> Vec<(String, String)> {
        let visibility = if self.page_hidden {
            "HiddenInViewMode"
        } else {
            "AlwaysVisible"
        };
        let page = json!({"name": "main", "displayName": "Main", "visibility": visibility, "filterConfig": {"filters": self.page_filters}});
        let fixed = [
            ("report.json", json!({})),
            ("reportExtensions.json", self.extension()),
            ("pages/p/page.json", page),
        ];
        let visuals = self
            .containers
            .iter()
            .zip(0..)
            .map(|(it, n)| (format!("pages/p/visuals/{n}/visual.json"), it));
        let bookmarks = self
            .bookmarks
            .iter()
            .zip(0..)
            .map(|(it, n)| (format!("bookmarks/{n}.bookmark.json"), it));
        let files = fixed
            .iter()
            .map(|(path, json)| (path.to_string(), json))
            .chain(visuals)
            .chain(bookmarks);
        files
            .map(|(path, json)| (path, format!("{json:#}")))
            .collect()
    }

    pub fn layout(&self) -> Value {
        let config = json!({"bookmarks": self.bookmarks, "modelExtensions": [self.extension()]});
        json!({"config": config.to_string(), "sections": [{
            "name": "main",
            "displayName": "Main",
            "config": json!({"visibility": u8::from(self.page_hidden)}).to_string(),
            "filters": legacy_cards(&json!(self.page_filters)),
            "visualContainers": self.containers.iter().map(legacy_container).collect::<Vec<_>>(),
        }]})
    }
}

fn legacy_cards(cards: &Value) -> String {
    cards.to_string().replace("\"field\":", "\"expression\":")
}

fn legacy_container(container: &Value) -> Value {
    let hidden = container["isHidden"] == true;
    let mut config = json!({
        "name": container["name"],
        "parentGroupName": container["parentGroupName"],
        "layouts": [{"id": 0, "position": container["position"]}],
    });
    if container["visualGroup"].is_object() {
        config["singleVisualGroup"] =
            json!({"displayName": container["visualGroup"]["displayName"], "isHidden": hidden});
    } else {
        config["singleVisual"] = legacy_body(&container["visual"], hidden);
    }
    let cache = json!({"Commands": [col("Cached", "Only")]}).to_string();
    json!({"config": config.to_string(), "filters": legacy_cards(&container["filterConfig"]["filters"]), "query": cache})
}

fn legacy_body(visual: &Value, hidden: bool) -> Value {
    let (mut wells, mut parameters, mut select) = (Map::new(), Map::new(), Vec::new());
    for (well, state) in visual["query"]["queryState"]
        .as_object()
        .into_iter()
        .flatten()
    {
        let projections = state["projections"].as_array().into_iter().flatten();
        wells.insert(
            well.clone(),
            projections
                .clone()
                .map(|it| json!({"queryRef": it["queryRef"]}))
                .collect(),
        );
        select.extend(projections.map(|projection| {
            let mut field = projection["field"].clone();
            field["Name"] = projection["queryRef"].clone();
            field
        }));
        parameters.extend(
            state
                .get("fieldParameters")
                .map(|found| (well.clone(), found.clone())),
        );
    }
    json!({
        "visualType": visual["visualType"],
        "projections": wells,
        "prototypeQuery": {"From": [], "Select": select, "OrderBy": visual["query"]["sortDefinition"]["sort"]},
        "queryFieldParametersByRole": parameters,
        "objects": visual["objects"],
        "vcObjects": visual["visualContainerObjects"],
        "display": {"mode": if hidden { "hidden" } else { "normal" }},
    })
}
