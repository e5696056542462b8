//! Where a remote model is hosted.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Host {
    PowerBi,
    Azure,
    Other,
}

pub(super) fn host(server: &str) -> Host {
    match server
        .split_once("://")
        .map(|(scheme, _)| scheme.trim().to_ascii_lowercase())
        .as_deref()
    {
        Some("powerbi" | "pbiazure" | "pbidedicated") => Host::PowerBi,
        Some("asazure") => Host::Azure,
        _ => Host::Other,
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
