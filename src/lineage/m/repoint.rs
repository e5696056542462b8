//! Points a source somewhere else, as a deployment pipeline's data source rule does.

use std::collections::{BTreeMap, BTreeSet};

use super::{HOLE_START, Site, Source, SourceCall, connection};
use crate::model::{Model, QueryId};
use crate::syntax::edit::TextEdit;
use crate::syntax::m::quote;
use crate::workspace::Workspace;

/// A new place for one source. What is None stays as it is.
pub(crate) struct Repoint<'a> {
    pub source: &'a Source,
    /// The server, URL or path.
    pub address: Option<&'a str>,
    pub database: Option<&'a str>,
}

/// Rewrites the queries and declared data sources of `workspace`. Trace it again afterwards.
///
/// It must be an unedited copy of the workspace that the sources were found in.
pub(crate) fn repoint(workspace: &mut Workspace, moves: &[Repoint]) {
    let mut by_site: BTreeMap<Site, BTreeSet<Substitution>> = BTreeMap::new();
    for repoint in moves {
        for call in &repoint.source.calls {
            for (site, substitution) in repoint.substitutions(call) {
                if let Some(site) = site {
                    by_site.entry(site).or_default().insert(substitution);
                } else if call.site.is_none() {
                    substitution
                        .apply_to_declared(&mut workspace.models[call.query.model().index()]);
                }
            }
        }
    }

    let edits = query_edits(workspace, by_site);
    workspace.edit_queries(edits);
}

impl<'a> Repoint<'a> {
    /// What has to change for one call, each with the argument that holds it, if one does.
    fn substitutions(&self, call: &SourceCall) -> Vec<(Option<Site>, Substitution<'a>)> {
        let Source {
            location,
            connector,
            ..
        } = self.source;
        let mut substitutions = Vec::new();
        if let Some(new) = self.address {
            // A URL may go on with a query string, and a connection string holds more than this.
            let is_connection_string = connector.is_some_and(|known| known.category == "generic");
            let substitution = Substitution {
                old: &location.address,
                new,
                is_substring: location.is_url() || is_connection_string,
            };
            substitutions.push((call.address_site, substitution));
        }
        if let Some(new) = self.database {
            // A database that has no argument of its own is in the connection string.
            let substitution = Substitution {
                old: &location.database,
                new,
                is_substring: call.database_site.is_none(),
            };
            substitutions.push((call.database_site.or(call.address_site), substitution));
        }

        substitutions.retain(|(site, substitution)| site.is_none() || !substitution.old.is_empty());
        substitutions
    }
}

/// An edit for each argument. Where one argument lies inside another, only the inner one changes.
fn query_edits(
    workspace: &Workspace,
    by_site: BTreeMap<Site, BTreeSet<Substitution>>,
) -> BTreeMap<QueryId, Vec<TextEdit>> {
    let mut by_query: BTreeMap<QueryId, Vec<TextEdit>> = BTreeMap::new();
    for (Site { query, span }, substitutions) in by_site.into_iter().rev() {
        let edits = by_query.entry(query).or_default();
        let overlaps = edits
            .last()
            .is_some_and(|later| later.range.start < span.range().end);
        if !overlaps
            && let Some(written) = workspace.m(query).and_then(|m| m.text.get(span.range()))
        {
            let mut argument = written.to_owned();
            for substitution in &substitutions {
                argument = substitution.wrap(&argument);
            }
            edits.push(TextEdit::new(span.range(), argument));
        }
    }
    by_query
}

/// One part of a location, and what it becomes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Substitution<'a> {
    old: &'a str,
    new: &'a str,
    /// The old text is only a part of the argument.
    is_substring: bool,
}

impl Substitution<'_> {
    /// M that gives the new value where `argument` gives the old one, and keeps any other.
    /// The argument cannot just be replaced, since a function may be called with several addresses.
    fn wrap(&self, argument: &str) -> String {
        let old = quote(self.old);
        let new = quote(self.new);
        if self.old.contains(HOLE_START) {
            // The old value is not known, so there is nothing to compare with.
            new
        } else if self.is_substring {
            format!("Text.Replace({argument}, {old}, {new})")
        } else {
            format!("((given) => if Text.Trim(given) = {old} then {new} else given)({argument})")
        }
    }

    /// Changes the data sources that a model declares outside M.
    fn apply_to_declared(&self, model: &mut Model) {
        for source in &mut model.data_sources {
            for part in &mut source.address {
                if part.value == self.old {
                    self.new.clone_into(&mut part.value);
                }
            }
            source.connection_string =
                connection::replace_value(&source.connection_string, self.old, self.new);
        }
    }
}
