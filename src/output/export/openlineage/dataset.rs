//! The names that OpenLineage knows tables, reports and sources by.

use crate::analysis::Analysis;
use crate::lineage::m::Source;
use crate::model::{Object, ReportId, TableId};
use crate::workspace::Workspace;

/// One namespace serves all, since a file does not say which workspace it will be published to.
const POWER_BI: &str = "powerbi";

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

#[derive(PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub(super) struct Dataset {
    pub namespace: String,
    pub name: String,
}

impl Dataset {
    /// None for an object that is not a table, a source table or a source.
    pub fn of(analysis: &Analysis, object: Object) -> Option<Self> {
        let facts = &analysis.lineage.m;
        match object {
            Object::Table(table) => Some(Self::of_table(&analysis.workspace, table)),
            Object::SourceTable(id) => {
                Some(Self::in_source(&facts[facts[id].source], &facts[id].name))
            }
            Object::Source(id) => Some(Self::in_source(&facts[id], "")),
            _ => None,
        }
    }

    pub fn of_table(workspace: &Workspace, table: TableId) -> Self {
        Self {
            namespace: POWER_BI.into(),
            name: format!("{}/{}", workspace[table.model].name, workspace[table].name),
        }
    }

    pub fn of_report(workspace: &Workspace, report: ReportId) -> Self {
        Self {
            namespace: POWER_BI.into(),
            name: format!("{}.Report", workspace[report].name),
        }
    }

    /// With an empty `table`, this is the source as a whole.
    fn in_source(source: &Source, table: &str) -> Self {
        let name = match (source.location.database.as_str(), table) {
            ("", "") => source.name(),
            ("", name) | (name, "") => name.to_owned(),
            (database, table) => format!("{database}.{table}"),
        };
        Self {
            namespace: namespace_of(source),
            name,
        }
    }
}

/// `mssql://sql01:1433` for SQL Server at `tcp:sql01,1433`. A connector that OpenLineage has no
/// scheme for goes by its address, or else by its name.
fn namespace_of(source: &Source) -> String {
    let address = &source.location.address;
    let scheme = SCHEMES
        .iter()
        .find(|(start, _)| source.function.starts_with(start));

    if let Some((_, scheme)) = scheme {
        let authority = address.trim_start_matches("tcp:").replace(',', ":");
        format!("{scheme}://{authority}")
    } else if address.is_empty() {
        source.connector_name().to_owned()
    } else {
        address.clone()
    }
}

/// A column of a dataset.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DatasetField {
    pub dataset: Dataset,
    pub name: String,
}

impl DatasetField {
    /// None for an object that is not a column of a model or of a source.
    pub fn of(analysis: &Analysis, object: Object) -> Option<Self> {
        if !matches!(object, Object::SourceColumn(_) | Object::Column(_)) {
            return None;
        }

        let node = analysis.lineage.graph.node(object);
        Some(Self {
            dataset: Dataset::of(analysis, node.parent?)?,
            name: node.name.clone(),
        })
    }
}
