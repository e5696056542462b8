//! `DataMashup`, where files from before 2021 keep their Power Query code.
//!
//! The model of such a file has no M. Each partition has a stub, `SELECT * FROM [Orders]`, that
//! names its query. This module puts the queries in place of the stubs.

use std::io::Cursor;

use base64::Engine;
use foldhash::{HashMap, HashSet};
use quick_xml::events::Event;

use super::archive::Archive;
use super::budget::TextBudget;
use super::json::Document;
use super::{connection, encoding, parts, xml};
use crate::error::{Error, Result};
use crate::model::{DataSource, Draft, Expression, Language, Model, PartitionSource, SharedQuery};
use crate::syntax::m;

/// The version number at the start of the part, and of its metadata.
const VERSION_BYTES: usize = 4;

/// What a `DataMashup` holds.
#[derive(Debug, Default)]
pub(super) struct Mashup {
    queries: Vec<SharedQuery>,
    /// Some of the section document could not be read as a query.
    pub lost_queries: bool,
    ignores_privacy_levels: bool,
    /// The name of each query, with the text that it had when it was last loaded.
    old_copies: Vec<(String, String)>,
}

impl Mashup {
    /// Reads the first three sections: the queries, the permissions and the metadata.
    pub fn read(bytes: &[u8], budget: &TextBudget) -> Result<Self> {
        let mut rest = bytes.get(VERSION_BYTES..).unwrap_or_default();
        let mut mashup = Self::from_package(take_section(&mut rest)?, budget)?;

        let permissions = encoding::decode(take_section(&mut rest)?.to_vec());
        let firewall = xml::named_texts(&permissions, "FirewallEnabled");
        mashup.ignores_privacy_levels = firewall.iter().any(|(_, enabled)| enabled == "false");

        let mut metadata = take_section(&mut rest)?
            .get(VERSION_BYTES..)
            .unwrap_or_default();
        let metadata_xml = take_section(&mut metadata).unwrap_or_default();
        mashup.old_copies = old_copies(&encoding::decode(metadata_xml.to_vec()));
        Ok(mashup)
    }

    /// Reads the queries from the ZIP that holds their section document.
    fn from_package(package: &[u8], budget: &TextBudget) -> Result<Self> {
        let mut archive = Archive::open(Box::new(Cursor::new(package)), "")?;
        let member = archive
            .member("Formulas/Section1.m")
            .map_err(|_| Error::damaged("Its queries are missing"))?;
        budget.spend(member.size)?;
        let document = encoding::decode(archive.read(member)?);

        let (members, errors) = m::members(&document);
        let queries = members.into_iter().map(|member: m::Member| SharedQuery {
            expression: document[member.body.range()].into(),
            name: member.name,
            ..SharedQuery::default()
        });
        Ok(Self {
            queries: queries.collect(),
            lost_queries: !errors.is_empty(),
            ..Self::default()
        })
    }

    /// Gives an old model its M. Any code that the model does not then hold is returned as drafts.
    pub fn apply(mut self, model: Option<&mut Model>) -> Vec<Draft> {
        let mut seen_code = HashSet::default();
        if let Some(model) = model {
            // A model with M of its own is newer than these queries.
            if partition_queries(model).next().is_none() {
                model.ignores_privacy_levels |= self.ignores_privacy_levels;
                replace_stubs(model, std::mem::take(&mut self.queries));
            }

            let shared = model.shared_queries.iter().map(|query| &query.expression);
            for code in partition_queries(model).chain(shared) {
                seen_code.insert(without_whitespace(&code.text));
            }
        }

        let queries = self
            .queries
            .into_iter()
            .map(|query| (query.name, query.expression.text));
        let mut drafts = Vec::new();
        for (name, text) in queries.chain(self.old_copies) {
            if seen_code.insert(without_whitespace(&text)) {
                drafts.push(parts::draft(&name, Language::M, text));
            }
        }
        drafts
    }
}

fn without_whitespace(code: &str) -> String {
    code.split_whitespace().collect()
}

fn partition_sources(model: &Model) -> impl Iterator<Item = &PartitionSource> {
    let partitions = model.tables.iter().flat_map(|table| &table.partitions);
    partitions.map(|partition| &partition.source)
}

fn partition_queries(model: &Model) -> impl Iterator<Item = &Expression> {
    partition_sources(model).filter_map(|source| match source {
        PartitionSource::M(code) => Some(code),
        _ => None,
    })
}

/// Takes a 32-bit length and that many bytes off the front.
fn take_section<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8]> {
    let truncated = || Error::truncated("The Power Query code");
    let (length, body) = rest.split_first_chunk().ok_or_else(truncated)?;
    let (section, after) = body
        .split_at_checked(u32::from_le_bytes(*length) as usize)
        .ok_or_else(truncated)?;

    *rest = after;
    Ok(section)
}

/// Puts each query in the partition whose stub stands for it, and makes the others shared queries.
/// Data sources that only served the stubs are dropped.
fn replace_stubs(model: &mut Model, queries: Vec<SharedQuery>) {
    let by_name: HashMap<&str, &SharedQuery> = queries
        .iter()
        .map(|query| (query.name.as_str(), query))
        .collect();
    let mut placed: HashSet<String> = model
        .shared_queries
        .iter()
        .map(|query| query.name.clone())
        .collect();
    let mut used_sources = HashSet::default();

    for table in &mut model.tables {
        let linked_name = table
            .annotations
            .iter()
            .find(|annotation| annotation.name == "LinkedQueryName")
            .map(|annotation| annotation.value.as_str());

        for partition in &mut table.partitions {
            let PartitionSource::Native {
                data_source,
                query: stub,
            } = &partition.source
            else {
                continue;
            };
            let stub_name = stub_name(&stub.text);
            let candidates = [linked_name, stub_name.as_deref(), Some(&table.name)];
            let Some(query) = candidates
                .into_iter()
                .flatten()
                .find_map(|name| by_name.get(name))
            else {
                used_sources.insert(data_source.clone());
                continue;
            };

            // Other queries refer to a loaded query by the name of its table. So a query with
            // another name must stay shared, and the partition refers to it.
            let code = if query.name == table.name && placed.insert(query.name.clone()) {
                query.expression.clone()
            } else {
                format!("#{}", m::quote(&query.name)).as_str().into()
            };
            partition.source = PartitionSource::M(code);
        }
    }

    model
        .data_sources
        .retain(|source| used_sources.contains(&source.name));
    let unplaced = queries
        .into_iter()
        .filter(|query| !placed.contains(&query.name));
    model.shared_queries.extend(unplaced);
}

/// The query that a stub stands for: `SELECT * FROM [Orders]` gives `Orders`.
fn stub_name(sql: &str) -> Option<String> {
    let escaped = sql
        .trim()
        .strip_prefix("SELECT * FROM [")?
        .strip_suffix(']')?;
    Some(escaped.replace("]]", "]"))
}

/// Whether some partition still has a stub, which shows as SQL on a source that leads nowhere.
pub(super) fn has_stubs(model: &Model) -> bool {
    let real_sources: HashSet<&str> = model
        .data_sources
        .iter()
        .filter(|source| !source.connection_string.is_empty() || !source.protocol.is_empty())
        .map(|source| source.name.as_str())
        .collect();

    partition_sources(model).any(|source| match source {
        PartitionSource::Native { data_source, .. } => !real_sources.contains(data_source.as_str()),
        _ => false,
    })
}

/// The ZIP of queries that an old connection string holds, in Base64.
fn embedded_package(source: &DataSource) -> Option<String> {
    connection::setting(&source.connection_string, &["mashup"])
}

/// Gives an old TMSL model the queries that its connection strings embed.
pub(super) fn apply_embedded(model: &mut Model, budget: &TextBudget) {
    let mut names = HashSet::default();
    let mut queries = Vec::new();
    for base64 in model.data_sources.iter().filter_map(embedded_package) {
        let Ok(package) = base64::engine::general_purpose::STANDARD.decode(base64) else {
            continue;
        };
        let Ok(mashup) = Mashup::from_package(&package, budget) else {
            continue;
        };

        // Each package repeats the queries that its own query refers to.
        for query in mashup.queries {
            if names.insert(query.name.clone()) {
                queries.push(query);
            }
        }
    }

    if !queries.is_empty() {
        replace_stubs(model, queries);
    }
    clear_embedded(model);
}

/// Clears connection strings that only embed the file's own queries.
pub(super) fn clear_embedded(model: &mut Model) {
    for source in &mut model.data_sources {
        if embedded_package(source).is_some() {
            source.connection_string.clear();
        }
    }
}

/// Each query's name and last loaded text, from the metadata's XML. There an `ItemPath` such as
/// `Section1/Orders` names a query, and the entries after it belong to that query.
fn old_copies(metadata: &str) -> Vec<(String, String)> {
    let mut reader = quick_xml::Reader::from_str(metadata);
    let mut copies = Vec::new();
    let mut query_name = String::new();
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) if tag.name().0 == "ItemPath" => {
                let path = reader
                    .read_text(tag.name())
                    .map(|text| text.into_inner())
                    .unwrap_or_default();
                query_name = encoding::percent_decode(path.split('/').nth(1).unwrap_or_default());
            }
            Ok(Event::Empty(tag) | Event::Start(tag))
                if tag
                    .attributes_raw()
                    .contains("LastAnalysisServicesFormulaText") =>
            {
                if let Some(text) = formula(&xml::attribute(&tag, "Value")) {
                    copies.push((query_name.clone(), text));
                }
            }
            Ok(Event::Eof) | Err(_) => return copies,
            Ok(_) => {}
        }
    }
}

/// The M in the value of an entry. A value starts with its type, which is `s` for a string, and
/// later versions wrap the M in JSON.
fn formula(value: &str) -> Option<String> {
    let string = value.strip_prefix('s')?;
    match Document::parse(string) {
        Ok(document) if document.root().is_object() => document
            .root()
            .get("RootFormulaText")
            .str()
            .map(str::to_owned),
        _ => Some(string.to_owned()),
    }
}
