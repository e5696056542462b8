//! Where a remote model is hosted.

use crate::syntax::address::{Address, ModelService};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Host {
    PowerBi,
    Azure,
    /// A server of the organisation's own, or one that is not known.
    Other,
}

/// Judged by the scheme of the server's address.
pub(super) fn host(server: &str) -> Host {
    match Address::parse(server).model_service() {
        Some(ModelService::PowerBi) => Host::PowerBi,
        Some(ModelService::AzureAnalysisServices) => Host::Azure,
        None => Host::Other,
    }
}

/// A model whose table `Sales` is DirectQuery to the model `Shop` on that server.
#[cfg(test)]
pub(super) fn model_on(server: &str) -> crate::fixture::Fixture {
    use crate::model::{PartitionSource, StorageMode};
    let source = PartitionSource::Entity {
        schema: String::new(),
        entity: "Sales".into(),
        shared_query: "Remote".into(),
    };
    crate::fixture::Fixture::new()
        .shared_query(
            "Remote",
            &format!(r#"AnalysisServices.Database("{server}", "Shop")"#),
        )
        .table("Sales", &["Amount"])
        .mode("Sales", StorageMode::DirectQuery)
        .edit_table("Sales", |table| table.partitions[0].source = source)
}
