//! How a thin report names its model: a package's `Connections` and a project's `definition.pbir`.

use super::json::Json;
use crate::model::LiveConnection;
use crate::syntax::address::{Address, ModelService};
use crate::syntax::connection;

/// A member by its name in any case: a package has `DatasetId` where a project has `datasetId`.
fn any_case<'a>(object: Json<'a>, name: &str) -> Json<'a> {
    let found = object
        .members()
        .find(|(key, _)| key.eq_ignore_ascii_case(name));
    found.map_or(object.get(name), |(_, value)| value)
}

/// The ids of the models that a file has been published as.
pub(super) fn published_ids(root: Json) -> Vec<String> {
    let artifacts = any_case(root, "remoteArtifacts").items();
    artifacts
        .filter_map(|artifact| any_case(artifact, "datasetId").str())
        .map(str::to_owned)
        .collect()
}

/// Reads one connection to a remote model.
pub(super) fn live(connection: Json) -> LiveConnection {
    let member = |name| any_case(connection, name).text();
    let value =
        |keys: &[&str]| setting(member("connectionString"), keys).filter(|value| !value.is_empty());

    let server = value(&["data source"]).unwrap_or_default();
    let model_id =
        value(&["semanticmodelid"]).unwrap_or_else(|| member("pbiModelDatabaseName").to_owned());
    let database =
        value(&["initial catalog", "catalog", "database"]).unwrap_or_else(|| model_id.clone());
    let service = server.is_empty()
        || is_service(&server)
        || member("connectionType").starts_with("pbiService");
    LiveConnection {
        service,
        server,
        database,
        model_id,
    }
}

/// Whether a server's address is that of the Power BI service.
pub(crate) fn is_service(server: &str) -> bool {
    Address::parse(server).model_service() == Some(ModelService::PowerBi)
}

/// The value of one of `keys` in a connection string.
pub(super) fn setting(connection_string: &str, keys: &[&str]) -> Option<String> {
    connection::value(connection_string, keys).map(String::from)
}
