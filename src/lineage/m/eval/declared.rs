//! Sources and partitions that a model declares outside M.

use super::value::{Shape, Value};
use super::{Evaluator, Segment};
use crate::lineage::m::connection::ConnectionSettings;
use crate::model::{DataSource, PartitionSource, QueryId};

/// The protocols of structured data sources, each with the function that does the same.
const PROTOCOLS: [(&str, &str); 18] = [
    ("tds", "Sql.Database"),
    ("analysis-services", "AnalysisServices.Database"),
    ("oracle", "Oracle.Database"),
    ("postgresql", "PostgreSQL.Database"),
    ("mysql", "MySQL.Database"),
    ("db2", "DB2.Database"),
    ("teradata", "Teradata.Database"),
    ("sybase", "Sybase.Database"),
    ("informix", "Informix.Database"),
    ("sap-hana-sql", "SapHana.Database"),
    ("odbc", "Odbc.DataSource"),
    ("ole-db", "OleDb.DataSource"),
    ("file", "File.Contents"),
    ("folder", "Folder.Files"),
    ("http", "Web.Contents"),
    ("odata", "OData.Feed"),
    ("azure-blobs", "AzureStorage.Blobs"),
    ("sharepoint-list", "SharePoint.Tables"),
];

/// The OLE DB providers that run the file's own queries, and so are no source.
const MASHUP_PROVIDERS: &[&str] = &["microsoft.mashup", "microsoft.powerbi"];
const SQL_SERVER_PROVIDERS: &[&str] = &["sqlncli", "sqloledb", "msoledbsql", "sqlclient"];

/// The M function that would reach the same source. None if the declaration does not show one.
fn equivalent_function(source: &DataSource, settings: &ConnectionSettings) -> Option<&'static str> {
    if !source.protocol.is_empty() {
        let (_, function) = PROTOCOLS
            .iter()
            .find(|(protocol, _)| *protocol == source.protocol)?;
        return Some(function);
    }

    let provider = settings
        .get("provider")
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is_among = |names: &[&str]| names.iter().any(|name| provider.contains(name));
    if settings.is_empty() || is_among(MASHUP_PROVIDERS) {
        None
    } else if settings.get("dsn").is_some() || settings.get("driver").is_some() {
        Some("Odbc.DataSource")
    } else if provider.is_empty() || is_among(SQL_SERVER_PROVIDERS) {
        Some("Sql.Database")
    } else if provider.contains("msolap") {
        Some("AnalysisServices.Database")
    } else {
        Some("OleDb.DataSource")
    }
}

impl Evaluator<'_> {
    pub(super) fn declared_source(&mut self, source: &DataSource) -> Value {
        let mut settings = ConnectionSettings::parse(&source.connection_string);
        for part in &source.address {
            settings.push(&part.name, &part.value);
        }
        let Some(function) = equivalent_function(source, &settings) else {
            return self.unread(format!(
                "the file does not show what its data source \"{}\" is",
                source.name
            ));
        };
        let mut call = self.new_call(function, settings.location());
        call.facts.site = None;
        self.connect(call).0
    }

    pub(super) fn partition_without_m(&mut self) -> Value {
        let id = self.query_id();
        let source = if let QueryId::Partition(id) = id {
            Some(&self.workspace[id].source)
        } else {
            None
        };
        let value = match source {
            Some(PartitionSource::Native { data_source, query }) => self
                .declared
                .get(data_source.as_str())
                .copied()
                .map(|declared| {
                    let target = self.declared_source(declared);
                    let text = Shape::Text(self.add_text(query.text.as_str())).into();
                    if let Shape::Place(place) = target.shape {
                        self.run_native(target, place, text)
                    } else {
                        target
                    }
                }),
            Some(PartitionSource::Entity { schema, entity, .. }) => {
                let container = self
                    .queries
                    .container_of(self.workspace, id)
                    .and_then(|position| self.results[position]);
                let name = if schema.is_empty() {
                    entity.clone()
                } else {
                    format!("{schema}.{entity}")
                };
                container.map(|container| {
                    self.for_each_choice(container, &|this, container| match container.shape {
                        Shape::Place(place) => {
                            this.descend(container, place, Segment::Item(name.clone()))
                        }
                        _ => container,
                    })
                })
            }
            _ => None,
        };
        value.unwrap_or_else(|| self.unread("the file does not hold its query".into()))
    }
}
