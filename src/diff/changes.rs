//! The list of what was added, removed, renamed and modified.

use std::collections::BTreeSet;

use super::Version;
use super::matching::Matches;
use super::properties::{self, Form, Property};
use crate::derive::{apply, string_enum};
use crate::lineage::Node;
use crate::model::{Connection, Kind, Object};

/// What became of an object.
#[apply(string_enum)]
#[non_exhaustive]
pub enum ChangeKind {
    /// Only the old version has it.
    Removed,
    /// It has another name, or a measure is in another table. It may be modified too.
    Renamed,
    /// It has the same name and another definition.
    Modified,
    /// Only the new version has it.
    Added,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Change {
    pub change: ChangeKind,
    pub kind: Kind,
    pub old: Option<Object>,
    pub new: Option<Object>,
    /// Its label in the new version, or in the old if it is removed.
    pub name: String,
    /// Its former label, if it is renamed.
    pub old_name: Option<String>,
    /// Only an equal definition says that the two are one object.
    pub inferred: bool,
    pub details: Vec<Detail>,
}

/// A property that differs. A side on which it is not set is empty.
#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Detail {
    pub property: String,
    pub old: String,
    pub new: String,
    pub code: bool,
    /// It can change numbers.
    pub alters: bool,
}

pub(super) fn list(old: Version, new: Version, matches: &Matches) -> Vec<Change> {
    let alone = |version: Version, node: &Node, change| Change {
        change,
        kind: node.kind,
        old: (change == ChangeKind::Removed).then_some(node.object),
        new: (change == ChangeKind::Added).then_some(node.object),
        name: version.lineage.graph.label(node.object),
        old_name: None,
        inferred: false,
        details: Vec::new(),
    };
    let removed =
        listed(old).filter(|node| stands_alone(old, new, node, &|object| matches.new_of(object)));
    let added =
        listed(new).filter(|node| stands_alone(new, old, node, &|object| matches.old_of(object)));
    let kept = listed(new)
        .filter_map(|node| compare(old, new, matches, matches.old_of(node.object)?, node));
    let mut changes: Vec<_> = removed
        .map(|node| alone(old, node, ChangeKind::Removed))
        .collect();
    changes.extend(
        added
            .map(|node| alone(new, node, ChangeKind::Added))
            .chain(kept),
    );
    changes.sort_by(|a, b| (a.kind, &a.name, a.change).cmp(&(b.kind, &b.name, b.change)));
    changes
}

/// The objects that authors make. Auto date tables come and go with their date column, which tells of them.
fn listed(version: Version<'_>) -> impl Iterator<Item = &Node> {
    version
        .lineage
        .graph
        .nodes()
        .filter(move |node| match node.object {
            Object::SourceTable(_) | Object::SourceColumn(_) => false,
            Object::Relationship(id) => !version.lineage.joins.is_automatic(id),
            object => object
                .table()
                .is_none_or(|table| !version.workspace[table].is_auto_date()),
        })
}

/// Whether an object that the other version lacks is a change of its own, and not a part of a larger one.
fn stands_alone(
    own: Version,
    other: Version,
    node: &Node,
    counterpart: &dyn Fn(Object) -> Option<Object>,
) -> bool {
    if counterpart(node.object).is_some() {
        return false;
    }
    // What a gap hides is not known to be absent.
    let is_whole = |object: Object| match counterpart(object) {
        Some(Object::Model(model)) => !other.workspace[model].partial,
        Some(Object::Report(report)) => !other.workspace[report].partial,
        found => found.is_some(),
    };
    let root = node
        .object
        .model()
        .map(Object::Model)
        .or(node.object.report().map(Object::Report));
    let nothing_unread = other.workspace.gaps.is_empty();
    match node.object {
        Object::Source(id) => own.lineage.m[id]
            .calls
            .iter()
            .any(|call| is_whole(call.query.model().into())),
        Object::Model(_) => nothing_unread,
        // A thin report is only there to be tested, and a file that holds just a model says nothing of reports.
        Object::Report(id) => {
            let is_thin = matches!(own.workspace[id].connection, Connection::Live(_));
            nothing_unread && !is_thin && !other.workspace.reports.is_empty()
        }
        // Reports name a measure without minding its table.
        Object::Measure(_) => root.is_some_and(is_whole),
        Object::Query(query) => {
            root.is_some_and(is_whole) && query.table().is_none_or(|table| is_whole(table.into()))
        }
        _ => root.is_some_and(is_whole) && node.parent.is_some_and(is_whole),
    }
}

fn compare(
    old: Version,
    new: Version,
    matches: &Matches,
    was: Object,
    node: &Node,
) -> Option<Change> {
    let label = |object| new.lineage.graph.label(object);
    let before = properties::of(old, was, &|object| matches.new_of(object).map(label));
    let after = properties::of(new, node.object, &|object| {
        matches.old_of(object).map(|_| label(object))
    });
    let names: BTreeSet<_> = before.keys().chain(after.keys()).collect();
    let details: Vec<_> = names
        .into_iter()
        .filter_map(|name| detail(name, before.get(name), after.get(name)))
        .collect();

    let old_node = old.lineage.graph.node(was);
    let renamed = match node.object {
        Object::Measure(_) => {
            old_node.name != node.name
                || old_node.parent.and_then(|table| matches.new_of(table)) != node.parent
        }
        // These take their names from their file, their table, their columns or their fields.
        Object::Model(_)
        | Object::Report(_)
        | Object::Source(_)
        | Object::Relationship(_)
        | Object::Visual(_) => false,
        Object::Query(query) if query.table().is_some() => false,
        _ => old_node.name != node.name,
    };
    (renamed || !details.is_empty()).then(|| Change {
        change: if renamed {
            ChangeKind::Renamed
        } else {
            ChangeKind::Modified
        },
        kind: node.kind,
        old: Some(was),
        new: Some(node.object),
        name: label(node.object),
        old_name: renamed.then(|| old.lineage.graph.label(was)),
        inferred: matches.is_inferred(node.object),
        details,
    })
}

fn detail(name: &str, old: Option<&Property>, new: Option<&Property>) -> Option<Detail> {
    let sides = |read: fn(&Property) -> &String| {
        [old, new].map(|side| side.map_or("", |property| read(property).as_str()))
    };
    let ([old_value, new_value], [old_meaning, new_meaning]) =
        (sides(|side| &side.value), sides(|side| &side.meaning));
    let Property { form, alters, .. } = *old.or(new)?;
    if old_value == new_value || old_meaning == new_meaning {
        return None;
    }
    let shown = |value: &str, article| match form {
        Form::Hash(noun) if !value.is_empty() => format!("{article} {noun}"),
        _ => value.to_owned(),
    };
    let (old, new) = (
        shown(old_value, "a"),
        shown(
            new_value,
            if old_value.is_empty() { "a" } else { "another" },
        ),
    );
    Some(Detail {
        property: name.to_owned(),
        old,
        new,
        code: form == Form::Code,
        alters,
    })
}
