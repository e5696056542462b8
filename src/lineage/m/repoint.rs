//! Points a source somewhere else, as a deployment pipeline's data source rule does.

use std::collections::{BTreeMap, BTreeSet};

use super::{HOLE_START, Site, Source};
use crate::model::{Model, PartitionId, PartitionSource, QueryId};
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
    let mut edits: BTreeMap<Site, BTreeSet<Change>> = BTreeMap::new();
    for Repoint {
        source,
        address,
        database,
    } in moves
    {
        let location = &source.location;
        // A URL may go on with a query string, and a connection string holds more than its server.
        let is_part = location.is_url()
            || source
                .connector
                .is_some_and(|known| known.category == "generic");
        for call in &source.calls {
            let parts = [
                (call.address_site, &location.address, address, is_part),
                (
                    call.database_site.or(call.address_site),
                    &location.database,
                    database,
                    call.database_site.is_none(),
                ),
            ];
            for (site, old, new, is_part) in parts {
                match (site, new) {
                    (Some(site), Some(new)) if !old.is_empty() => edits
                        .entry(site)
                        .or_default()
                        .extend([Change { old, new, is_part }]),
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
    for (site, changes) in edits.into_iter().rev() {
        let overlaps =
            last.is_some_and(|last| last.query == site.query && last.span.start < site.span.end);
        let Some(text) = text_of(workspace, site.query).filter(|_| !overlaps) else {
            continue;
        };
        let Some(written) = text.get(site.span.range()) else {
            continue;
        };
        let replaced = changes
            .iter()
            .fold(written.to_owned(), |inner, change| change.around(&inner));
        text.replace_range(site.span.range(), &replaced);
        last = Some(site);
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Change<'a> {
    old: &'a str,
    new: &'a str,
    /// The old text is only a part of the argument.
    is_part: bool,
}

impl Change<'_> {
    /// A function may be called with several addresses, so the new argument swaps the old value and keeps any other.
    fn around(&self, argument: &str) -> String {
        let (old, new) = (quote(self.old), quote(self.new));
        match self.is_part {
            _ if self.old.contains(HOLE_START) => new,
            true => format!("Text.Replace({argument}, {old}, {new})"),
            false => format!(
                "((given) => if Text.Trim(given) = {old} then {new} else given)({argument})"
            ),
        }
    }
}

fn redeclare(model: &mut Model, old: &str, new: &str) {
    for declared in &mut model.data_sources {
        declared
            .address
            .iter_mut()
            .filter(|part| part.value == old)
            .for_each(|part| part.value = new.into());
        let settings =
            declared
                .connection_string
                .split(';')
                .map(|setting| match setting.split_once('=') {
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
            match &mut model
                .tables
                .get_mut(table.index as usize)?
                .partitions
                .get_mut(index as usize)?
                .source
            {
                PartitionSource::M(expression) => expression,
                _ => return None,
            }
        }
        QueryId::Policy(id) => model
            .tables
            .get_mut(id.index as usize)?
            .refresh_policy
            .as_mut()?
            .source
            .as_mut()?,
        QueryId::Polling(id) => model
            .tables
            .get_mut(id.index as usize)?
            .refresh_policy
            .as_mut()?
            .polling
            .as_mut()?,
    };
    Some(&mut expression.text)
}
