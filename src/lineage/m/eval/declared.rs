//! Sources and partitions that a model declares outside M.

use super::value::{Shape, Value};
use super::{Evaluator, Segment};
use crate::lineage::m::{AddressKind, Location};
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

/// The `key=value` pairs of a connection string.
pub(super) fn settings(text: &str) -> Vec<(&str, &str)> {
    let pairs = text
        .split(';')
        .filter_map(|setting| setting.split_once('='));
    pairs
        .map(|(key, value)| (key.trim(), value.trim().trim_matches(['"', '\'', '{', '}'])))
        .collect()
}

fn setting<'a>(settings: &[(&str, &'a str)], keys: &[&str]) -> Option<&'a str> {
    keys.iter()
        .find_map(|key| {
            settings
                .iter()
                .find(|(found, _)| found.eq_ignore_ascii_case(key))
        })
        .map(|(_, value)| *value)
}

/// The place that settings name. All other settings, passwords among them, are left behind.
pub(super) fn locate(settings: &[(&str, &str)]) -> Location {
    let addresses = [
        (
            AddressKind::Server,
            &[
                "server",
                "data source",
                "host",
                "hostname",
                "address",
                "servernode",
            ][..],
        ),
        (AddressKind::Url, &["url"]),
        (AddressKind::Path, &["path"]),
        (AddressKind::Name, &["dsn", "account", "dbq"]),
    ];
    let (kind, address) = addresses
        .iter()
        .find_map(|(kind, keys)| Some((*kind, setting(settings, keys)?)))
        .unwrap_or_default();
    let is_file = address.get(1..3) == Some(":\\");
    Location {
        kind: if is_file { AddressKind::Path } else { kind },
        address: super::sources::shortened(address.split('?').next().unwrap_or_default()),
        database: super::sources::shortened(
            setting(settings, &["database", "initial catalog"]).unwrap_or_default(),
        ),
        ..Location::default()
    }
}

fn function_of(source: &DataSource, settings: &[(&str, &str)]) -> Option<&'static str> {
    if !source.protocol.is_empty() {
        return PROTOCOLS
            .iter()
            .find(|(protocol, _)| *protocol == source.protocol)
            .map(|(_, function)| *function);
    }
    let provider = setting(settings, &["provider"])
        .unwrap_or_default()
        .to_ascii_lowercase();
    let is = |names: &[&str]| names.iter().any(|name| provider.contains(name));
    Some(match () {
        // These providers run the file's own queries, and are no source.
        () if settings.is_empty() || is(&["microsoft.mashup", "microsoft.powerbi"]) => return None,
        () if setting(settings, &["dsn", "driver"]).is_some() => "Odbc.DataSource",
        () if provider.is_empty() || is(&["sqlncli", "sqloledb", "msoledbsql", "sqlclient"]) => {
            "Sql.Database"
        }
        () if is(&["msolap"]) => "AnalysisServices.Database",
        () => "OleDb.DataSource",
    })
}

impl Evaluator<'_> {
    pub(super) fn declared_source(&mut self, source: &DataSource) -> Value {
        let mut settings = settings(&source.connection_string);
        settings.extend(
            source
                .address
                .iter()
                .map(|part| (part.name.as_str(), part.value.as_str())),
        );
        let Some(function) = function_of(source, &settings) else {
            return self.unread(format!(
                "the file does not show what its data source \"{}\" is",
                source.name
            ));
        };
        let mut call = self.new_call(function, locate(&settings));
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
