//! Points a source somewhere else, as a deployment pipeline's data source rule does.

use std::collections::{BTreeMap, BTreeSet};

use super::connection::{self, LocationPart};
use super::{HOLE_START, Site, Source, SourceCall};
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
                } else if let Some(name) = &call.declared {
                    let model = &mut workspace.models[call.query.model().index()];
                    substitution.apply_to_declared(model, name);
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
                part: LocationPart::Address,
                old: &location.address,
                new,
                is_substring: location.is_url() || is_connection_string,
            };
            substitutions.push((call.address_site, substitution));
        }
        if let Some(new) = self.database {
            // A database that has no argument of its own is in the connection string.
            let substitution = Substitution {
                part: LocationPart::Database,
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
    part: LocationPart,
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

    /// Changes the data source that a model declares under this name, outside M.
    fn apply_to_declared(&self, model: &mut Model, name: &str) {
        let Self { part, old, new, .. } = *self;
        let sources = model.data_sources.iter_mut();
        for source in sources.filter(|source| source.name == name) {
            for setting in &mut source.address {
                if part.is_set_to(old, &setting.name, &setting.value) {
                    new.clone_into(&mut setting.value);
                }
            }
            source.connection_string =
                connection::replace_value(&source.connection_string, part, old, new);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::{DataSource, PartitionSource};

    #[test]
    fn only_the_database_setting_of_the_moved_data_source_changes() {
        let mut fixture = Fixture::new();
        for (name, connection_string) in [
            ("Sales", "Data Source=dev;Initial Catalog=dev;User ID=dev"),
            ("Staff", "Data Source=hr-live;Initial Catalog=dev"),
        ] {
            let declared = DataSource {
                name: name.into(),
                connection_string: connection_string.into(),
                ..DataSource::default()
            };
            let native = PartitionSource::Native {
                data_source: name.into(),
                query: "SELECT * FROM t".into(),
            };
            fixture = fixture
                .query(name, "1")
                .edit_model(|model| model.data_sources.push(declared))
                .edit_table(name, |table| table.partitions[0].source = native);
        }
        let (mut workspace, lineage) = fixture.build();
        let mut sources = lineage.m.sources().map(|(_, source)| source);
        let rule = Repoint {
            source: sources
                .find(|source| source.location.address == "dev")
                .unwrap(),
            address: None,
            database: Some("shop"),
        };

        repoint(&mut workspace, &[rule]);

        let declared = &workspace.models[0].data_sources;
        assert_eq!(
            [
                &declared[0].connection_string,
                &declared[1].connection_string
            ],
            [
                "Data Source=dev;Initial Catalog=shop;User ID=dev",
                "Data Source=hr-live;Initial Catalog=dev"
            ]
        );
    }
}
