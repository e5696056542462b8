//! OpenLineage: one run event for each table, with column lineage, and one for each report.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::{HashMap, HashSet};
use serde_json::{Value, json};

use crate::analysis::Analysis;
use crate::lineage::{Edge, EdgeKind, Traversal};
use crate::model::{InputId, Object, ReportId, TableId};
use crate::output::json_name;
use crate::output::{GapEntry, to_json};
use crate::workspace::Workspace;

const PRODUCER: &str = concat!("pkg:cargo/pbix-preflight@", env!("CARGO_PKG_VERSION"));
const SPEC: &str = "https://openlineage.io/spec";
/// A file does not say which workspace it will be published to.
const NAMESPACE: &str = "powerbi";

/// The schemes that OpenLineage's naming gives to some connectors, by the start of their function.
const SCHEMES: &[(&str, &str)] = &[
    ("Sql.", "mssql"),
    ("PostgreSQL.", "postgres"),
    ("MySQL.", "mysql"),
    ("Oracle.", "oracle"),
    ("Snowflake.", "snowflake"),
    ("AmazonRedshift.", "redshift"),
    ("Teradata.", "teradata"),
];

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
struct Dataset {
    namespace: String,
    name: String,
}

pub(super) fn events(analysis: &Analysis) -> String {
    let ws = &analysis.workspace;
    let mut gaps = EventGaps::new(analysis);
    let mut events = Vec::new();
    for object in subjects(ws) {
        let mut event = match object {
            Object::Table(table) => table_event(analysis, table),
            Object::Report(report) => report_event(analysis, report),
            _ => continue,
        };
        event["run"]["facets"] = json!({ "pbixPreflight_gaps": gaps.facet(ws, object) });
        events.push(event);
    }
    to_json(&events)
}

/// The tables and reports that have an event.
fn subjects(ws: &Workspace) -> impl Iterator<Item = Object> {
    let tables = ws.all_tables().filter(|(_, table)| !table.is_auto_date());
    tables
        .map(|(table, _)| table.into())
        .chain(ws.reports().map(|(report, _)| report.into()))
}

fn table_event(analysis: &Analysis, table: TableId) -> Value {
    let Analysis {
        workspace: ws,
        lineage,
        ..
    } = analysis;
    let graph = &lineage.graph;
    let mut inputs = BTreeSet::new();
    let mut fields = BTreeMap::new();
    for (column, found) in ws.columns(table) {
        let is_value =
            |edge: &Edge| edge.certain && matches!(edge.kind, EdgeKind::Value | EdgeKind::Dax);
        let origins: BTreeSet<_> = graph
            .uses(column)
            .filter(|(_, edge)| is_value(edge))
            .filter_map(|(origin, _)| field(analysis, origin))
            .collect();
        inputs.extend(origins.iter().map(|(dataset, _)| dataset.clone()));
        if !origins.is_empty() {
            let origins: Vec<_> = origins
                .iter()
                .map(|origin| input_field(origin, json!({ "type": "DIRECT" })))
                .collect();
            fields.insert(&found.name, json!({ "inputFields": origins }));
        }
    }
    let loading = graph.reach(Traversal::LOADERS, [table.into()]);
    let calculating = graph
        .uses(table)
        .filter(|(_, edge)| edge.certain)
        .filter_map(|(object, _)| object.table().map(Object::Table));
    let read: Vec<_> = loading.iter().copied().chain(calculating).collect();
    let has_table = |source| {
        read.iter().any(
            |object| matches!(object, Object::SourceTable(id) if lineage.m[*id].source == source),
        )
    };
    let whole = read
        .iter()
        .filter(|object| !matches!(object, Object::Source(source) if has_table(*source)));
    inputs.extend(whole.filter_map(|object| dataset(analysis, *object)));
    let deciding = loading
        .iter()
        .flat_map(|query| graph.uses(*query))
        .filter(|(_, edge)| edge.certain && edge.kind == EdgeKind::Rows);
    let deciding: BTreeSet<_> = deciding
        .filter_map(|(origin, _)| field(analysis, origin))
        .collect();
    let deciding: Vec<_> = deciding
        .iter()
        .map(|origin| input_field(origin, json!({ "type": "INDIRECT" })))
        .collect();

    let schema = ws[table].columns.iter().map(|column| json!({ "name": column.name, "type": json_name(column.data_type), "description": column.description }));
    let output = table_dataset(analysis, table);
    inputs.remove(&output);
    let facets = json!({
        "schema": facet("1-1-1/SchemaDatasetFacet.json#/$defs/SchemaDatasetFacet", json!({ "fields": schema.collect::<Vec<_>>() })),
        "columnLineage": facet("1-2-0/ColumnLineageDatasetFacet.json#/$defs/ColumnLineageDatasetFacet", json!({ "fields": fields, "dataset": deciding })),
    });
    event(analysis, table.into(), &inputs, &output, &facets)
}

fn report_event(analysis: &Analysis, report: ReportId) -> Value {
    let ws = &analysis.workspace;
    let owners = crate::lineage::report::owners(ws, report);
    let needed = analysis
        .lineage
        .graph
        .reach(Traversal::QUERIED_FIELDS, owners);
    let tables = needed
        .into_iter()
        .filter_map(Object::table)
        .filter(|table| !ws[*table].is_auto_date());
    let inputs = tables.map(|table| table_dataset(analysis, table)).collect();
    let output = Dataset {
        namespace: NAMESPACE.into(),
        name: format!("{}.Report", ws[report].name),
    };
    event(analysis, report.into(), &inputs, &output, &json!({}))
}

fn event(
    analysis: &Analysis,
    object: Object,
    inputs: &BTreeSet<Dataset>,
    output: &Dataset,
    facets: &Value,
) -> Value {
    let day = analysis.today.to_string();
    // A run's id is a UUID. The same object of the same file on the same day gives the same one.
    let first = analysis
        .lineage
        .graph
        .id(object)
        .with(&output.name)
        .with(&day);
    let (a, b) = (first.to_string(), first.with(&day).to_string());
    let run = format!(
        "{}-{}-8{}-8{}-{}",
        &a[..8],
        &a[8..12],
        &a[13..],
        &b[..3],
        &b[4..]
    );
    json!({
        "eventType": "COMPLETE",
        "eventTime": format!("{day}T00:00:00Z"),
        "producer": PRODUCER,
        "schemaURL": format!("{SPEC}/2-0-2/OpenLineage.json#/$defs/RunEvent"),
        "run": { "runId": run },
        "job": output,
        "inputs": inputs,
        "outputs": [{ "namespace": output.namespace, "name": output.name, "facets": facets }],
    })
}

/// Gives each event the gaps that bear on it.
struct EventGaps {
    /// By the input that they lie in. Those of no open input bear on every event.
    by_input: HashMap<Option<InputId>, Vec<GapEntry>>,
    listed: HashSet<Option<InputId>>,
}

impl EventGaps {
    /// Only the first event of an input lists more of its gaps than this, or the export would grow
    /// with the product of events and gaps.
    const MOST_REPEATED: usize = 10;

    fn new(analysis: &Analysis) -> Self {
        let ws = &analysis.workspace;
        let with_events: HashSet<_> = subjects(ws)
            .filter_map(|object| ws.input_of(object))
            .collect();
        let own_gaps = ws.gaps.len() + analysis.lineage.gaps.len();

        let mut by_input: HashMap<_, Vec<_>> = HashMap::default();
        for (position, gap) in analysis.context().all_gaps().enumerate() {
            let input = gap
                .input
                .map(InputId)
                .filter(|input| position < own_gaps && with_events.contains(input));
            by_input.entry(input).or_default().push(GapEntry::new(gap));
        }
        Self {
            by_input,
            listed: HashSet::default(),
        }
    }

    /// The facet for an event: the gaps of the object's file, and of the model behind it.
    fn facet(&mut self, ws: &Workspace, object: Object) -> Value {
        let model = ws
            .model_behind(object)
            .and_then(|model| ws.input_of(model.into()));
        let mut gaps = Vec::new();
        let mut total = 0;
        for input in BTreeSet::from([None, model, ws.input_of(object)]) {
            let all = self.by_input.get(&input).map_or(&[][..], Vec::as_slice);
            let most = if self.listed.insert(input) {
                usize::MAX
            } else {
                Self::MOST_REPEATED
            };
            gaps.extend(all.iter().take(most));
            total += all.len();
        }
        json!({
            "_producer": PRODUCER,
            "_schemaURL": format!("{SPEC}/2-0-2/OpenLineage.json#/$defs/RunFacet"),
            "gaps": gaps,
            "total": total,
        })
    }
}

fn facet(schema: &str, mut members: Value) -> Value {
    members["_producer"] = json!(PRODUCER);
    members["_schemaURL"] = json!(format!("{SPEC}/facets/{schema}"));
    members
}

fn input_field((dataset, field): &(Dataset, String), transformation: Value) -> Value {
    json!({ "namespace": dataset.namespace, "name": dataset.name, "field": field, "transformations": [transformation] })
}

/// A source column or a model column, in its dataset.
fn field(analysis: &Analysis, object: Object) -> Option<(Dataset, String)> {
    let node = analysis.lineage.graph.node(object);
    let holder = node
        .parent
        .filter(|_| matches!(object, Object::SourceColumn(_) | Object::Column(_)))?;
    Some((dataset(analysis, holder)?, node.name.clone()))
}

fn table_dataset(analysis: &Analysis, table: TableId) -> Dataset {
    let ws = &analysis.workspace;
    Dataset {
        namespace: NAMESPACE.into(),
        name: format!("{}/{}", ws[table.model].name, ws[table].name),
    }
}

fn dataset(analysis: &Analysis, object: Object) -> Option<Dataset> {
    let facts = &analysis.lineage.m;
    let (source, table) = match object {
        Object::Table(table) => return Some(table_dataset(analysis, table)),
        Object::SourceTable(id) => (&facts[facts[id].source], facts[id].name.as_str()),
        Object::Source(id) => (&facts[id], ""),
        _ => return None,
    };
    let location = &source.location;
    let scheme = SCHEMES
        .iter()
        .find(|(start, _)| source.function.starts_with(start));
    let namespace = match scheme {
        Some((_, scheme)) => {
            format!(
                "{scheme}://{}",
                location
                    .address
                    .trim_start_matches("tcp:")
                    .replace(',', ":")
            )
        }
        None if location.address.is_empty() => source.connector_name().to_owned(),
        None => location.address.clone(),
    };
    let parts: Vec<_> = [location.database.as_str(), table]
        .into_iter()
        .filter(|part| !part.is_empty())
        .collect();
    Some(Dataset {
        namespace,
        name: if parts.is_empty() {
            source.name()
        } else {
            parts.join(".")
        },
    })
}
