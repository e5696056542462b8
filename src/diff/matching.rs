//! Which object of the old version each object of the new one is.

use std::cmp::Reverse;
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use super::Version;
use super::properties::definition;
use crate::model::{Connection, Kind, ModelId, Object, QueryId, ReportId, TableId};
use crate::read::path;
use crate::text::{fold, same_name};

#[derive(Default)]
pub(super) struct Matches {
    old_to_new: HashMap<Object, Object>,
    new_to_old: HashMap<Object, Object>,
    /// The new objects that only an equal definition ties to their old selves.
    inferred: HashSet<Object>,
}

impl Matches {
    pub fn new(old: Version, new: Version) -> Self {
        let mut matcher = Matcher {
            old,
            new,
            matches: Self::default(),
        };
        let (old_roots, new_roots) = (roots(old), roots(new));
        matcher.by(&old_roots, &new_roots, |version, object| match object {
            Object::Source(id) => Some(version.lineage.m[id].key()),
            _ => None,
        });
        matcher.pair_files(&old_roots, &new_roots);
        // Parents come first, so that each object is sought inside its parent's counterpart.
        for new_root in new_roots {
            match (matcher.matches.old_of(new_root), new_root) {
                (Some(Object::Model(old)), Object::Model(new)) => matcher.model(old, new),
                (Some(Object::Report(old)), Object::Report(new)) => matcher.report(old, new),
                (Some(old), _) => matcher.source_parts(old, new_root),
                (None, _) => {}
            }
        }
        matcher.matches
    }

    pub fn new_of(&self, old: Object) -> Option<Object> {
        self.old_to_new.get(&old).copied()
    }

    pub fn old_of(&self, new: Object) -> Option<Object> {
        self.new_to_old.get(&new).copied()
    }

    pub fn is_inferred(&self, new: Object) -> bool {
        self.inferred.contains(&new)
    }

    fn add(&mut self, old: Object, new: Object) {
        self.old_to_new.insert(old, new);
        self.new_to_old.insert(new, old);
    }
}

fn roots(version: Version) -> Vec<Object> {
    version
        .lineage
        .graph
        .nodes()
        .filter(|node| node.parent.is_none())
        .map(|node| node.object)
        .collect()
}

fn objects<T>(items: impl Iterator<Item = (impl Into<Object>, T)>) -> Vec<Object> {
    items.map(|(id, _)| id.into()).collect()
}

struct Matcher<'a> {
    old: Version<'a>,
    new: Version<'a>,
    matches: Matches,
}

impl<'a> Matcher<'a> {
    /// Matches the objects, so far unmatched, whose key is that of exactly one on each side. Gives the new ones.
    fn by<K: Hash + Eq>(
        &mut self,
        old: &[Object],
        new: &[Object],
        key: impl Fn(Version<'a>, Object) -> Option<K>,
    ) -> Vec<Object> {
        let unique = |version, objects: &[Object], matched: &HashMap<Object, Object>| {
            let mut found = HashMap::default();
            for object in objects
                .iter()
                .filter(|object| !matched.contains_key(object))
            {
                if let Some(key) = key(version, *object) {
                    found
                        .entry(key)
                        .and_modify(|one| *one = None)
                        .or_insert(Some(*object));
                }
            }
            found
        };
        let before = unique(self.old, old, &self.matches.old_to_new);
        let after = unique(self.new, new, &self.matches.new_to_old);
        let pairs = after
            .into_iter()
            .filter_map(|(key, new)| (*before.get(&key)?).zip(new));
        pairs
            .map(|(old, new)| {
                self.matches.add(old, new);
                new
            })
            .collect()
    }

    /// By lineage tag or internal name, then by name, then by an equal definition that nothing else shares.
    fn siblings(&mut self, old: &[Object], new: &[Object]) {
        let name = |version: Version<'a>, object| version.lineage.graph.node(object).name.as_str();
        self.by(old, new, |version, object| {
            Some(identity(version, object)).filter(|tag| !tag.is_empty())
        });
        self.by(old, new, |version, object| Some(name(version, object)));
        self.by(old, new, |version, object| {
            Some(fold(name(version, object)))
        });
        // Only a hand-edited file repeats a name. The copies keep their order.
        self.by(old, new, |version, object| {
            Some(version.lineage.graph.id(object))
        });
        let inferred = self.by(old, new, definition);
        self.matches.inferred.extend(inferred);
    }

    /// Models and reports: by name, then by what they have in common, then as the first of each side.
    fn pair_files(&mut self, old: &[Object], new: &[Object]) {
        let sketch = |version, objects: &[Object]| -> Vec<_> {
            objects
                .iter()
                .filter_map(|object| Sketch::of(version, *object))
                .collect()
        };
        let (old, new) = (sketch(self.old, old), sketch(self.new, new));
        let mut candidates = Vec::new();
        for (before, after) in old
            .iter()
            .flat_map(|before| new.iter().map(move |after| (before, after)))
        {
            let (named, shared) = (
                same_name(before.name, after.name),
                before.parts.intersection(&after.parts).count(),
            );
            let leading = before.leads && after.leads;
            // A thin report often starts as a copy of the model's own, so shared pages alone prove little.
            let plausible = named || leading || (shared > 0 && before.live == after.live);
            if before.kind == after.kind && plausible {
                candidates.push((
                    (
                        named,
                        before.live == after.live,
                        shared,
                        leading,
                        shared_path_end(before.path, after.path),
                    ),
                    before.object,
                    after.object,
                ));
            }
        }
        candidates.sort_by_key(|(likeness, ..)| Reverse(*likeness));
        for (_, old, new) in candidates {
            if self.matches.new_of(old).is_none() && self.matches.old_of(new).is_none() {
                self.matches.add(old, new);
            }
        }
    }

    fn model(&mut self, old: ModelId, new: ModelId) {
        let (before, after) = (self.old.workspace, self.new.workspace);
        self.siblings(&objects(before.tables(old)), &objects(after.tables(new)));
        for (table, _) in after.tables(new) {
            if let Some(Object::Table(was)) = self.matches.old_of(table.into()) {
                self.table(was, table);
            }
        }
        // A measure's name is unique in its model, so it is found in whatever table.
        self.siblings(
            &objects(before.model_measures(old)),
            &objects(after.model_measures(new)),
        );
        self.siblings(
            &objects(before.functions(old)),
            &objects(after.functions(new)),
        );
        self.siblings(&objects(before.roles(old)), &objects(after.roles(new)));
        let shared = |version: Version, model| {
            objects(
                version
                    .workspace
                    .shared_queries(model)
                    .map(|(id, query)| (QueryId::Shared(id), query)),
            )
        };
        self.siblings(&shared(self.old, old), &shared(self.new, new));
        self.relationships(old, new);
    }

    fn table(&mut self, old: TableId, new: TableId) {
        let (before, after) = (self.old.workspace, self.new.workspace);
        self.siblings(&objects(before.columns(old)), &objects(after.columns(new)));
        self.siblings(
            &objects(before.hierarchies(old)),
            &objects(after.hierarchies(new)),
        );
        self.siblings(
            &objects(before.calendars(old)),
            &objects(after.calendars(new)),
        );
        self.siblings(
            &objects(before.calculation_items(old)),
            &objects(after.calculation_items(new)),
        );
        let queries = |version: Version, table| {
            objects(version.workspace.table_queries(table).map(|id| (id, ())))
        };
        let (old, new) = (queries(self.old, old), queries(self.new, new));
        self.by(&old, &new, |version, object| match object {
            Object::Query(QueryId::Partition(id)) => Some(version.workspace[id].name.as_str()),
            _ => None,
        });
        // A partition's name is mostly a GUID that means nothing. The only one of its sort is the same one.
        self.by(&old, &new, |_, object| match object {
            Object::Query(query) => Some(std::mem::discriminant(&query)),
            _ => None,
        });
    }

    /// A relationship is its two columns, either way round.
    fn relationships(&mut self, old: ModelId, new: ModelId) {
        let (before, after) = (
            objects(self.old.workspace.relationships(old)),
            objects(self.new.workspace.relationships(new)),
        );
        let ends = |version: Version, object, map: &dyn Fn(Object) -> Option<Object>| {
            let Object::Relationship(id) = object else {
                return None;
            };
            let end = |name| map(version.lineage.names.field(id.model, name)?.into());
            let (from, to) = (
                end(&version.workspace[id].from)?,
                end(&version.workspace[id].to)?,
            );
            Some((from.min(to), from.max(to)))
        };
        // Of several between the same columns, those in the same state go together, in order.
        for by_state in [true, false] {
            let state = |version: Version, object: Object| {
                by_state
                    && matches!(object, Object::Relationship(id) if version.workspace[id].inactive)
            };
            let mut was: HashMap<_, Vec<Object>> = HashMap::default();
            for old in before
                .iter()
                .rev()
                .filter(|old| self.matches.new_of(**old).is_none())
            {
                if let Some(ends) = ends(self.old, *old, &|end| self.matches.new_of(end)) {
                    was.entry((ends, state(self.old, *old)))
                        .or_default()
                        .push(*old);
                }
            }
            for new in &after {
                if self.matches.old_of(*new).is_none()
                    && let Some(ends) = ends(self.new, *new, &Some)
                    && let Some(old) = was
                        .get_mut(&(ends, state(self.new, *new)))
                        .and_then(Vec::pop)
                {
                    self.matches.add(old, *new);
                }
            }
        }
        self.by(&before, &after, |version, object| {
            Some(version.lineage.graph.node(object).name.as_str())
        });
    }

    fn report(&mut self, old: ReportId, new: ReportId) {
        let (before, after) = (self.old.workspace, self.new.workspace);
        self.siblings(&objects(before.pages(old)), &objects(after.pages(new)));
        self.siblings(
            &objects(before.bookmarks(old)),
            &objects(after.bookmarks(new)),
        );
        self.siblings(
            &objects(before.report_measures(old)),
            &objects(after.report_measures(new)),
        );
        for (page, _) in after.pages(new) {
            if let Some(Object::Page(was)) = self.matches.old_of(page.into()) {
                let (old, new) = (objects(before.visuals(was)), objects(after.visuals(page)));
                self.by(&old, &new, |version, object| {
                    Some(identity(version, object))
                });
                self.by(&old, &new, |version, object| {
                    Some(version.lineage.graph.id(object))
                });
                let inferred = self.by(&old, &new, definition);
                self.matches.inferred.extend(inferred);
            }
        }
    }

    fn source_parts(&mut self, old: Object, new: Object) {
        let (before, after) = (
            self.old.lineage.graph.children(old),
            self.new.lineage.graph.children(new),
        );
        for part in self.by(before, after, |version, object| {
            Some(version.lineage.graph.node(object).name.as_str())
        }) {
            if let Some(was) = self.matches.old_of(part) {
                self.source_parts(was, part);
            }
        }
    }
}

/// What an object keeps when it is renamed. Empty if it has nothing of the kind.
fn identity(version: Version<'_>, object: Object) -> &str {
    let ws = version.workspace;
    match object {
        Object::Table(id) => &ws[id].lineage_tag,
        Object::Column(id) => &ws[id].lineage_tag,
        Object::Measure(id) => &ws[id].lineage_tag,
        Object::Hierarchy(id) => &ws[id].lineage_tag,
        Object::Calendar(id) => &ws[id].lineage_tag,
        Object::Function(id) => &ws[id].lineage_tag,
        Object::Query(QueryId::Shared(id)) => &ws[id].lineage_tag,
        Object::Page(id) => &ws[id].name,
        Object::Visual(id) => &ws[id].name,
        Object::Bookmark(id) => &ws[id].name,
        _ => "",
    }
}

/// How many names two paths share at their end. It tells `north/Sales.pbix` from `south/Sales.pbix`.
fn shared_path_end(a: &str, b: &str) -> usize {
    let pairs = path::last_parts(a).zip(path::last_parts(b));
    pairs.take_while(|(a, b)| same_name(a, b)).count()
}

/// Enough of a model or a report to know it again.
struct Sketch<'a> {
    object: Object,
    kind: Kind,
    name: &'a str,
    path: &'a str,
    /// The names of its tables, or of its pages and visuals.
    parts: HashSet<&'a str>,
    live: bool,
    /// It is the only model, or the only report of the first input.
    leads: bool,
}

impl<'a> Sketch<'a> {
    fn of(version: Version<'a>, object: Object) -> Option<Self> {
        let ws = version.workspace;
        match object {
            Object::Model(id) => {
                let parts = ws[id]
                    .tables
                    .iter()
                    .map(|table| table.name.as_str())
                    .collect();
                Some(Self {
                    object,
                    kind: Kind::Model,
                    name: &ws[id].name,
                    path: &ws[id].path,
                    parts,
                    live: false,
                    leads: ws.models.len() == 1,
                })
            }
            Object::Report(id) => {
                let report = &ws[id];
                let visuals = ws
                    .report_visuals(id)
                    .map(|(_, visual)| visual.name.as_str());
                Some(Self {
                    object,
                    kind: Kind::Report,
                    name: &report.name,
                    path: &report.path,
                    parts: report
                        .pages
                        .iter()
                        .map(|page| page.name.as_str())
                        .chain(visuals)
                        .collect(),
                    live: matches!(report.connection, Connection::Live(_)),
                    leads: report.input == 0
                        && ws.reports.iter().filter(|other| other.input == 0).count() == 1,
                })
            }
            _ => None,
        }
    }
}
