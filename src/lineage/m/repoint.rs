//! Points a source somewhere else, as a deployment pipeline's data source rule does.

use std::collections::BTreeMap;

use super::{Site, Source};
use crate::model::*;
use crate::syntax::m::quote;
use crate::workspace::Workspace;

/// A new place for one source. What is None stays as it is.
pub(crate) struct Repoint<'a> {
    pub source: &'a Source,
    /// The server, URL or path.
    pub address: Option<&'a str>,
    pub database: Option<&'a str>,
}

/// Rewrites the queries of `workspace`, which must be an unedited copy of the one that the sources were found in.
/// Trace it again afterwards.
pub(crate) fn repoint(workspace: &mut Workspace, moves: &[Repoint]) {
    let mut edits: BTreeMap<Site, Vec<(&str, &str)>> = BTreeMap::new();
    for Repoint { source, address, database } in moves {
        let location = &source.location;
        for call in &source.calls {
            let parts = [
                (call.address_site, &location.address, address),
                (call.database_site, &location.database, database),
            ];
            for (site, old, new) in parts {
                match (site, new) {
                    (Some(site), Some(new)) => edits.entry(site).or_default().push((old, new)),
                    (None, Some(new)) if call.site.is_none() => {
                        redeclare(&mut workspace.models[call.query.model().index()], old, new);
                    }
                    _ => {}
                }
            }
        }
    }
    // From the end of each text, so that the spans before an edit still hold.
    let mut last: Option<Site> = None;
    for (site, mut changes) in edits.into_iter().rev() {
        let overlaps = last.is_some_and(|last| last.query == site.query && last.span.start < site.span.end);
        let Some(text) = text_of(workspace, site.query).filter(|_| !overlaps) else { continue };
        let Some(written) = text.get(site.span.range()) else { continue };
        changes.dedup();
        // A function may be called with several addresses, so only the old text is replaced, wherever it comes from.
        let replaced = changes.iter().fold(written.to_owned(), |inner, (old, new)| {
            format!("Text.Replace({inner}, {}, {})", quote(old), quote(new))
        });
        text.replace_range(site.span.range(), &replaced);
        last = Some(site);
    }
}

fn redeclare(model: &mut Model, old: &str, new: &str) {
    for declared in &mut model.data_sources {
        declared.address.iter_mut().filter(|part| part.value == old).for_each(|part| part.value = new.into());
        let settings = declared.connection_string.split(';').map(|setting| match setting.split_once('=') {
            Some((key, value)) if value.trim() == old => format!("{key}={new}"),
            _ => setting.to_owned(),
        });
        declared.connection_string = settings.collect::<Vec<_>>().join(";");
    }
}

fn text_of(workspace: &mut Workspace, query: QueryId) -> Option<&mut String> {
    let model = workspace.models.get_mut(query.model().index())?;
    let expression = match query {
        QueryId::Shared(id) => &mut model.shared_queries.get_mut(id.index as usize)?.expression,
        QueryId::Partition(PartitionId { table, index }) => {
            match &mut model.tables.get_mut(table.index as usize)?.partitions.get_mut(index as usize)?.source
            {
                PartitionSource::M(expression) => expression,
                _ => return None,
            }
        }
        QueryId::Policy(id) => {
            model.tables.get_mut(id.index as usize)?.refresh_policy.as_mut()?.source.as_mut()?
        }
        QueryId::Polling(id) => {
            model.tables.get_mut(id.index as usize)?.refresh_policy.as_mut()?.polling.as_mut()?
        }
    };
    Some(&mut expression.text)
}
