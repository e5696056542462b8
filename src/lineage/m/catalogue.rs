//! Names the sources, source tables and source columns that queries reached, once each across all models.

use foldhash::HashMap;

use super::eval::{Segment, Trace};
use super::{ModelSources, QueryFacts, Source, SourceColumn, SourceTable};
use crate::lineage::Graph;
use crate::model::{Kind, Object, ObjectMap, SourceColumnId, SourceId, SourceTableId};
use crate::text::fold;

#[derive(Default)]
pub(super) struct Catalogue {
    sources: HashMap<String, SourceId>,
    tables: HashMap<(SourceId, String), SourceTableId>,
    columns: ObjectMap<HashMap<String, SourceColumnId>>,
}

/// Gives the calls and places of one model's trace their nodes, as they are asked for.
pub(super) struct Namer<'a> {
    pub catalogue: &'a mut Catalogue,
    pub facts: &'a mut QueryFacts,
    pub graph: &'a mut Graph,
    pub trace: &'a Trace,
    pub sources: Vec<Option<SourceId>>,
    pub tables: Vec<Option<SourceTableId>>,
    pub model_sources: ModelSources,
}

/// How many steps of navigation a table's name may have.
const NAME_PARTS: usize = 12;

impl Namer<'_> {
    pub fn source(&mut self, call: usize) -> SourceId {
        if let Some(known) = self.sources[call] {
            return known;
        }
        let found = &self.trace.calls[call];
        let source = Source {
            function: found.facts.function.clone(),
            connector: found.connector,
            location: found.location.clone(),
            calls: Vec::new(),
            tables: Vec::new(),
        };
        let id = *self
            .catalogue
            .sources
            .entry(source.key())
            .or_insert_with_key(|key| {
                let id = SourceId(self.facts.sources.len() as u32);
                self.graph.add(id, Kind::Source, None, key, source.name());
                self.facts.sources.push(source.clone());
                id
            });
        let own = &mut self.model_sources;
        own.positions.entry(id).or_insert_with(|| {
            own.list.push((id, source));
            own.list.len() - 1
        });
        *self.sources[call].insert(id)
    }

    /// Adds the model's calls and tables to the sources that all models share.
    pub fn finish(self) {
        for (id, own) in &self.model_sources.list {
            let shared = &mut self.facts.sources[id.index()];
            shared.calls.extend_from_slice(&own.calls);
            shared.tables.extend_from_slice(&own.tables);
        }
        self.facts.model_sources.push(self.model_sources);
    }

    /// The source table that a place is, seen as something with columns.
    pub fn table(&mut self, place: usize) -> SourceTableId {
        if let Some(known) = self.tables[place] {
            return known;
        }
        let source = self.source(self.trace.places[place].call);
        let name = self.table_name(source, place);
        let id = *self
            .catalogue
            .tables
            .entry((source, fold(&name)))
            .or_insert_with_key(|(_, key)| {
                let id = SourceTableId(self.facts.source_tables.len() as u32);
                self.graph.add(
                    id,
                    Kind::SourceTable,
                    Some(source.into()),
                    key,
                    name.clone(),
                );
                self.facts.source_tables.push(SourceTable { source, name });
                id
            });
        *self.tables[place].insert(id)
    }

    /// The source column that a place is, or else its source table.
    pub fn object(&mut self, place: usize) -> Object {
        let found = &self.trace.places[place];
        let (Segment::Column(name), Some(parent)) = (&found.segment, found.parent) else {
            return self.table(place).into();
        };
        let table = self.table(parent);
        let key = if self.is_database(self.facts[table].source) {
            fold(name)
        } else {
            name.to_string()
        };
        let columns = self.catalogue.columns.slot(table).get_or_insert_default();
        let id = columns.entry(key).or_insert_with_key(|key| {
            let id = SourceColumnId(self.facts.source_columns.len() as u32);
            self.graph.add(
                id,
                Kind::SourceColumn,
                Some(table.into()),
                key,
                name.to_string(),
            );
            self.facts.source_columns.push(SourceColumn {
                table,
                name: name.to_string(),
            });
            id
        });
        (*id).into()
    }

    fn is_database(&self, source: SourceId) -> bool {
        let category = self.facts[source]
            .connector
            .map(|connector| connector.category);
        matches!(
            category,
            Some("database" | "warehouse" | "generic" | "fabric")
        )
    }

    fn table_name(&self, source: SourceId, place: usize) -> String {
        let places = &self.trace.places;
        let is_database = self.is_database(source);
        let mut parts: Vec<&str> = Vec::new();
        for found in std::iter::successors(Some(&places[place]), |found| {
            found.parent.map(|at| &places[at])
        })
        .take(NAME_PARTS)
        {
            match &found.segment {
                Segment::SqlTable(name) => {
                    let database = &self.facts[source].location.database;
                    let within = name.split_once('.').filter(|(first, rest)| {
                        first.eq_ignore_ascii_case(database) && rest.contains('.')
                    });
                    return within.map_or(name.as_str(), |(_, rest)| rest).to_owned();
                }
                Segment::Column(name) if matches!(&**name, "Data" | "Content") => {}
                // A database shows a related table as a column that is named after it.
                Segment::Column(name) if is_database => {
                    return name.split('(').next().unwrap_or(name).to_owned();
                }
                Segment::Column(name) => parts.push(name),
                Segment::Item(name) => parts.push(name),
                Segment::Root | Segment::Content => {}
            }
        }
        parts.reverse();
        let whole = self.facts[source].name();
        match whole
            .rsplit(['/', '\\'])
            .map(str::trim)
            .find(|piece| !piece.is_empty())
        {
            Some(last) if parts.is_empty() => last.to_owned(),
            _ => parts.join(if is_database { "." } else { " / " }),
        }
    }
}
