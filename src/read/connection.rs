//! How a thin report names its model, in a package's `Connections` and in a project's `definition.pbir`.

use super::json::Json;
use crate::model::LiveConnection;

/// A member that has a capital in a package, and none in a project.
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

pub(super) fn live(connection: Json) -> LiveConnection {
    let member = |name| any_case(connection, name).text();
    let value =
        |keys: &[&str]| setting(member("connectionString"), keys).filter(|value| !value.is_empty());
    let server = value(&["data source"]).unwrap_or_default();
    let model_id =
        value(&["semanticmodelid"]).unwrap_or_else(|| member("pbiModelDatabaseName").to_owned());
    LiveConnection {
        service: server.is_empty()
            || is_service(&server)
            || member("connectionType").starts_with("pbiService"),
        database: value(&["initial catalog", "catalog", "database"])
            .unwrap_or_else(|| model_id.clone()),
        server,
        model_id,
    }
}

/// Whether a server's address is that of the Power BI service.
pub(crate) fn is_service(server: &str) -> bool {
    let scheme = server
        .split_once("://")
        .map_or("", |(scheme, _)| scheme)
        .to_ascii_lowercase();
    scheme == "powerbi" || scheme.starts_with("pbi")
}

/// The value of one of `keys` in a connection string: `key=value;key="quoted; value"`.
pub(super) fn setting(mut rest: &str, keys: &[&str]) -> Option<String> {
    loop {
        let (key, after) = rest.split_once('=')?;
        let (value, after) = take_value(after.trim_start());
        let key = key.rsplit(';').next().unwrap_or(key).trim();
        if keys.iter().any(|wanted| wanted.eq_ignore_ascii_case(key)) {
            return Some(value);
        }
        rest = after;
    }
}

fn take_value(text: &str) -> (String, &str) {
    let Some(quote) = text
        .chars()
        .next()
        .filter(|first| matches!(first, '"' | '\''))
    else {
        let (value, rest) = text.split_once(';').unwrap_or((text, ""));
        return (value.trim_end().to_owned(), rest);
    };
    let (mut value, mut rest) = (String::new(), &text[1..]);
    loop {
        let (piece, after) = rest.split_once(quote).unwrap_or((rest, ""));
        value.push_str(piece);
        let Some(after) = after.strip_prefix(quote) else {
            return (value, after);
        };
        value.push(quote);
        rest = after;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_quoted_value_may_hold_separators() {
        let text = r#"Cube="a;catalog=b"; INITIAL CATALOG = "Say ""hi"";" ;x=1"#;
        assert_eq!(
            setting(text, &["initial catalog", "catalog"]).as_deref(),
            Some("Say \"hi\";")
        );
        assert_eq!(setting(text, &["x"]).as_deref(), Some("1"));
        assert_eq!(setting(text, &["y"]), None);
    }
}
