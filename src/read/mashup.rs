//! `DataMashup`, where files from before 2021 keep their Power Query code.

use std::io::Cursor;

use base64::Engine;
use foldhash::{HashMap, HashSet};
use quick_xml::events::Event;

use super::archive::Archive;
use super::{connection, encoding, parts};
use crate::error::{Error, Result};
use crate::model::{DataSource, Draft, Expression, Language, Model, PartitionSource, SharedQuery};
use crate::syntax::m;

/// Allows or refuses the unpacking of so many bytes.
type Spend<'a> = &'a dyn Fn(u64) -> Result<()>;

#[derive(Debug, Default)]
pub(super) struct Mashup {
    queries: Vec<SharedQuery>,
    /// Some of the section document is not a query.
    pub lost_queries: bool,
    ignores_privacy_levels: bool,
    /// The text that each query had when it was last loaded, by name.
    old_copies: Vec<(String, String)>,
}

impl Mashup {
    /// Reads the version and the first three sections: the queries, the permissions and the metadata.
    pub fn read(bytes: &[u8], spend: Spend) -> Result<Self> {
        let mut rest = bytes.get(4..).unwrap_or_default();
        let mut mashup = Self::from_package(section(&mut rest)?, spend)?;
        let permissions = encoding::decode(section(&mut rest)?.to_vec());
        mashup.ignores_privacy_levels =
            super::xml::texts(&permissions, "FirewallEnabled").any(|(_, text)| text == "false");
        let mut metadata = section(&mut rest)?.get(4..).unwrap_or_default();
        mashup.old_copies = old_copies(&encoding::decode(
            section(&mut metadata).unwrap_or_default().to_vec(),
        ));
        Ok(mashup)
    }

    fn from_package(package: &[u8], spend: Spend) -> Result<Self> {
        let lost = |_| Error::damaged("Its queries are missing");
        let mut archive = Archive::open(Box::new(Cursor::new(package)), "")?;
        let member = archive.member("Formulas/Section1.m").map_err(lost)?;
        spend(member.size)?;
        let document = encoding::decode(archive.read(member)?);
        let (members, errors) = m::members(&document);
        let query = |member: m::Member| SharedQuery {
            expression: document[member.body.range()].into(),
            name: member.name,
            ..SharedQuery::default()
        };
        Ok(Self {
            queries: members.into_iter().map(query).collect(),
            lost_queries: !errors.is_empty(),
            ..Self::default()
        })
    }

    /// Gives an old model its M. What the model does not take, and does not hold already, is returned as drafts.
    pub fn apply(mut self, model: Option<&mut Model>) -> Vec<Draft> {
        let mut held = HashSet::default();
        if let Some(model) = model {
            // A model with M of its own is newer than these queries.
            if !loaded_queries(model).any(|_| true) {
                model.ignores_privacy_levels |= self.ignores_privacy_levels;
                adopt(model, std::mem::take(&mut self.queries));
            }
            let shared = model.shared_queries.iter().map(|query| &query.expression);
            held.extend(
                loaded_queries(model)
                    .chain(shared)
                    .map(|code| squeeze(&code.text)),
            );
        }
        let queries = self
            .queries
            .into_iter()
            .map(|query| (query.name, query.expression.text));
        let others = queries
            .chain(self.old_copies)
            .filter(|(_, text)| held.insert(squeeze(text)));
        others
            .map(|(name, text)| parts::draft(&name, Language::M, text))
            .collect()
    }
}

fn squeeze(code: &str) -> String {
    code.split_whitespace().collect()
}

fn loaded_queries(model: &Model) -> impl Iterator<Item = &Expression> {
    model
        .tables
        .iter()
        .flat_map(|table| &table.partitions)
        .filter_map(|partition| match &partition.source {
            PartitionSource::M(code) => Some(code),
            _ => None,
        })
}

/// Takes a length and that many bytes off the front.
fn section<'a>(rest: &mut &'a [u8]) -> Result<&'a [u8]> {
    let split = rest
        .split_first_chunk()
        .and_then(|(length, body)| body.split_at_checked(u32::from_le_bytes(*length) as usize));
    let (section, after) = split.ok_or_else(|| Error::truncated("The Power Query code"))?;
    *rest = after;
    Ok(section)
}

/// Puts each query in the partition that stands in for it, and shares the others.
fn adopt(model: &mut Model, queries: Vec<SharedQuery>) {
    let by_name: HashMap<&str, &Expression> = queries
        .iter()
        .map(|query| (query.name.as_str(), &query.expression))
        .collect();
    let mut taken: HashSet<String> = model
        .shared_queries
        .iter()
        .map(|query| query.name.clone())
        .collect();
    let mut sources = HashSet::default();
    for table in &mut model.tables {
        let linked = table
            .annotations
            .iter()
            .find(|annotation| annotation.name == "LinkedQueryName");
        for partition in &mut table.partitions {
            let PartitionSource::Native { data_source, query } = &partition.source else {
                continue;
            };
            let names = [
                linked.map(|linked| linked.value.clone()),
                stub_name(&query.text),
                Some(table.name.clone()),
            ];
            let Some((&name, &code)) = names
                .iter()
                .flatten()
                .find_map(|name| by_name.get_key_value(name.as_str()))
            else {
                sources.insert(data_source.clone());
                continue;
            };
            // Other queries call a loaded one by its table's name. One of another name must stay shared.
            let is_own = name == table.name && taken.insert(name.to_owned());
            let code = if is_own {
                code.clone()
            } else {
                format!("#{}", m::quote(name)).as_str().into()
            };
            partition.source = PartitionSource::M(code);
        }
    }
    model
        .data_sources
        .retain(|source| sources.contains(&source.name));
    model.shared_queries.extend(
        queries
            .into_iter()
            .filter(|query| !taken.contains(&query.name)),
    );
}

/// The query that `SELECT * FROM [Orders]` stands in for.
fn stub_name(sql: &str) -> Option<String> {
    Some(
        sql.trim()
            .strip_prefix("SELECT * FROM [")?
            .strip_suffix(']')?
            .replace("]]", "]"),
    )
}

/// Whether some table still has only the stand-in for its query.
pub(super) fn has_stubs(model: &Model) -> bool {
    let declared: HashSet<&str> = model
        .data_sources
        .iter()
        .filter(|source| !source.connection_string.is_empty() || !source.protocol.is_empty())
        .map(|source| source.name.as_str())
        .collect();
    let mut partitions = model.tables.iter().flat_map(|table| &table.partitions);
    partitions.any(|partition| matches!(&partition.source, PartitionSource::Native { data_source, .. } if !declared.contains(data_source.as_str())))
}

fn embedded(source: &DataSource) -> Option<String> {
    connection::setting(&source.connection_string, &["mashup"])
}

/// Gives an old TMSL model the queries that its connection strings embed.
pub(super) fn apply_embedded(model: &mut Model, spend: Spend) {
    let decode = |text: String| base64::engine::general_purpose::STANDARD.decode(text).ok();
    let packages = model
        .data_sources
        .iter()
        .filter_map(embedded)
        .filter_map(decode);
    let mashups = packages.filter_map(|package| Mashup::from_package(&package, spend).ok());
    let mut names = HashSet::default();
    let queries: Vec<_> = mashups
        .flat_map(|mashup| mashup.queries)
        .filter(|query| names.insert(query.name.clone()))
        .collect();
    if !queries.is_empty() {
        adopt(model, queries);
    }
    forget_embedded(model);
}

/// Clears connection strings that only embed the file's own queries.
pub(super) fn forget_embedded(model: &mut Model) {
    for source in model
        .data_sources
        .iter_mut()
        .filter(|source| embedded(source).is_some())
    {
        source.connection_string.clear();
    }
}

fn old_copies(metadata: &str) -> Vec<(String, String)> {
    let mut reader = quick_xml::Reader::from_str(metadata);
    let (mut copies, mut query) = (Vec::new(), String::new());
    loop {
        match reader.read_event() {
            Ok(Event::Start(tag)) if tag.name().0 == "ItemPath" => {
                let path = reader
                    .read_text(tag.name())
                    .map(|text| text.into_inner())
                    .unwrap_or_default();
                query = encoding::percent_decode(path.split('/').nth(1).unwrap_or_default());
            }
            Ok(Event::Empty(tag) | Event::Start(tag))
                if tag
                    .attributes_raw()
                    .contains("LastAnalysisServicesFormulaText") =>
            {
                let value = super::xml::attribute(&tag, "Value");
                copies.extend(
                    value
                        .strip_prefix('s')
                        .and_then(formula)
                        .map(|text| (query.clone(), text)),
                );
            }
            Ok(Event::Eof) | Err(_) => return copies,
            Ok(_) => {}
        }
    }
}

/// The M in an old copy, which later versions wrap in JSON.
fn formula(value: &str) -> Option<String> {
    match super::json::Document::parse(value) {
        Ok(document) if document.root().is_object() => document
            .root()
            .get("RootFormulaText")
            .str()
            .map(str::to_owned),
        _ => Some(value.to_owned()),
    }
}
