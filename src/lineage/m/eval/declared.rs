//! Sources and partitions that a model declares outside M.

use super::value::{MShape, MValue};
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
    /// The value of a declared data source: what the equivalent call in M would give.
    pub(super) fn declared_source(&mut self, source: &DataSource) -> MValue {
        let mut settings = ConnectionSettings::parse(&source.connection_string);
        for part in &source.address {
            settings.push(&part.name, &part.value);
        }
        let Some(function) = equivalent_function(source, &settings) else {
            let name = &source.name;
            return self.unread(format!(
                "the file does not show what its data source \"{name}\" is"
            ));
        };

        let mut call = self.new_call(function, settings.location());
        // No query holds the text of this call.
        call.facts.site = None;
        call.facts.declared = Some(source.name.as_str().into());
        let (value, _root) = self.connect(call);
        value
    }

    /// The value of the current query, which has no M.
    pub(super) fn partition_without_m(&mut self) -> MValue {
        let value = match self.current_query_id() {
            QueryId::Partition(id) => match &self.workspace[id].source {
                PartitionSource::Native { data_source, query } => {
                    self.native_partition(data_source, &query.text)
                }
                PartitionSource::Entity { schema, entity, .. } => {
                    self.entity_partition(schema, entity)
                }
                _ => None,
            },
            _ => None,
        };
        value.unwrap_or_else(|| self.unread("the file does not hold its query".into()))
    }

    /// A query in the language of a declared data source.
    fn native_partition(&mut self, data_source: &str, query: &str) -> Option<MValue> {
        let source = self.declared_source(self.declared.get(data_source)?);
        let MShape::Place(root) = source.shape else {
            return Some(source);
        };
        let text = self.arenas.new_text(query);
        Some(self.run_native(source, root, text))
    }

    /// A table of the lakehouse or the model that a shared query connects to.
    fn entity_partition(&mut self, schema: &str, entity: &str) -> Option<MValue> {
        let container = self.results[self.queries.container_of(self.current_query_id())?]?;
        let name = if schema.is_empty() {
            entity.to_owned()
        } else {
            format!("{schema}.{entity}")
        };

        Some(
            self.map_choices(container, &|this, container| match container.shape {
                MShape::Place(place) => this.descend(container, place, Segment::Item(name.clone())),
                _ => container,
            }),
        )
    }
}
