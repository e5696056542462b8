//! Every text of the open files that may hold something private, and ways to rewrite it.

use std::ops::Range;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::{
    Annotation, Connection, Expression, Input, Kpi, Language, Model, PartitionSource, Report, Table,
};
use crate::read::Contents;

/// A piece of code, with the name by which other code calls it.
pub(super) struct Code<'a> {
    pub name: &'a str,
    pub text: &'a mut String,
}

/// The texts of one model, report or input. Names in its code are those of the same group.
#[derive(Default)]
pub(super) struct Texts<'a> {
    pub m: Vec<Code<'a>>,
    pub dax: Vec<Code<'a>>,
    /// The DAX of calculated tables.
    pub dax_tables: Vec<Code<'a>>,
    /// Descriptions, annotations, connection strings, and code that we have no parser for.
    pub prose: Vec<&'a mut String>,
    /// Named values: annotations, and the parts of a data source's address.
    pub settings: Vec<Code<'a>>,
    /// What the engine says of an expression, which may quote it.
    pub messages: Vec<&'a mut String>,
}

pub(super) fn groups(contents: &mut Contents) -> impl Iterator<Item = Texts<'_>> {
    let Contents {
        inputs,
        models,
        reports,
        gaps,
    } = contents;
    let gaps = Texts {
        messages: gaps.iter_mut().map(|gap| &mut gap.reason).collect(),
        ..Texts::default()
    };
    let models = models.iter_mut().map(Texts::of_model);
    models
        .chain(reports.iter_mut().map(Texts::of_report))
        .chain(inputs.iter_mut().map(Texts::of_input))
        .chain([gaps])
}

impl<'a> Texts<'a> {
    fn code(&mut self, name: &'a str, expression: &'a mut Expression) -> Code<'a> {
        self.messages.extend(&mut expression.error);
        Code {
            name,
            text: &mut expression.text,
        }
    }

    fn add(
        &mut self,
        language: Language,
        name: &'a str,
        expressions: impl IntoIterator<Item = &'a mut Expression>,
    ) {
        for expression in expressions {
            let code = self.code(name, expression);
            match language {
                Language::M => self.m.push(code),
                Language::Dax => self.dax.push(code),
                Language::Tmdl | Language::Sql => self.prose.push(code.text),
            }
        }
    }

    fn add_settings(&mut self, settings: &'a mut [Annotation]) {
        self.settings.extend(
            settings
                .iter_mut()
                .map(|Annotation { name, value }| Code { name, text: value }),
        );
    }

    fn of_input(input: &'a mut Input) -> Self {
        let mut texts = Self::default();
        for draft in input.unapplied_queries.iter_mut().chain(&mut input.drafts) {
            texts.add(draft.language, &draft.name, [&mut draft.expression]);
        }
        texts.messages.extend(
            input
                .project_faults
                .iter_mut()
                .map(|fault| &mut fault.message),
        );
        texts
    }

    fn of_report(report: &'a mut Report) -> Self {
        let mut texts = Self::default();
        if let Connection::Live(live) = &mut report.connection {
            texts.settings.push(Code {
                name: "server",
                text: &mut live.server,
            });
        }
        for measure in &mut report.measures {
            texts.add(Language::Dax, &measure.name, [&mut measure.expression]);
        }
        for visual in report.pages.iter_mut().flat_map(|page| &mut page.visuals) {
            texts.prose.push(&mut visual.title);
            texts.add(
                Language::Dax,
                "",
                visual
                    .calculations
                    .iter_mut()
                    .map(|found| &mut found.expression),
            );
        }
        texts
    }

    fn of_model(model: &'a mut Model) -> Self {
        let mut texts = Self::default();
        texts.prose.push(&mut model.description);
        texts.add_settings(&mut model.annotations);
        for query in &mut model.shared_queries {
            texts.prose.push(&mut query.description);
            texts.add(Language::M, &query.name, [&mut query.expression]);
        }
        for function in &mut model.functions {
            texts.prose.push(&mut function.description);
            texts.add(Language::Dax, "", [&mut function.expression]);
        }
        for role in &mut model.roles {
            texts.prose.push(&mut role.description);
            texts.add(
                Language::Dax,
                "",
                role.permissions
                    .iter_mut()
                    .flat_map(|found| &mut found.filter),
            );
        }
        for source in &mut model.data_sources {
            texts.prose.push(&mut source.connection_string);
            texts.add_settings(&mut source.address);
        }
        model
            .tables
            .iter_mut()
            .for_each(|table| texts.add_table(table));
        texts
    }

    fn add_table(&mut self, table: &'a mut Table) {
        self.prose.push(&mut table.description);
        self.prose.extend(
            table
                .hierarchies
                .iter_mut()
                .map(|hierarchy| &mut hierarchy.description),
        );
        self.add_settings(&mut table.annotations);
        self.add(Language::Dax, "", &mut table.detail_rows);
        for partition in &mut table.partitions {
            self.add(Language::Dax, "", &mut partition.coverage);
            match &mut partition.source {
                PartitionSource::M(query) => self.add(Language::M, &table.name, [query]),
                PartitionSource::Native { query, .. } => self.add(Language::Sql, "", [query]),
                PartitionSource::Calculated(dax) => {
                    let code = self.code("", dax);
                    self.dax_tables.push(code);
                }
                _ => {}
            }
        }
        if let Some(policy) = &mut table.refresh_policy {
            self.add(
                Language::M,
                "",
                policy.source.iter_mut().chain(&mut policy.polling),
            );
        }
        for column in &mut table.columns {
            self.prose.push(&mut column.description);
            self.add(Language::Dax, &column.name, &mut column.expression);
        }
        for measure in &mut table.measures {
            self.prose.push(&mut measure.description);
            self.add(Language::Dax, &measure.name, [&mut measure.expression]);
            self.add(
                Language::Dax,
                "",
                measure
                    .dynamic_format
                    .iter_mut()
                    .chain(&mut measure.detail_rows),
            );
            if let Some(Kpi {
                target,
                status,
                trend,
            }) = measure.kpi.as_deref_mut()
            {
                self.add(
                    Language::Dax,
                    "",
                    [target, status, trend].into_iter().flatten(),
                );
            }
        }
        if let Some(group) = &mut table.calculation_group {
            for item in group
                .items
                .iter_mut()
                .chain(&mut group.no_selection)
                .chain(&mut group.multiple_selection)
            {
                self.prose.push(&mut item.description);
                self.add(
                    Language::Dax,
                    "",
                    [&mut item.expression]
                        .into_iter()
                        .chain(&mut item.dynamic_format),
                );
            }
        }
    }
}

/// Replaces ranges of a text. Of two that overlap, the earlier and longer is kept.
pub(super) fn splice<T: AsRef<str>>(text: &mut String, mut edits: Vec<(Range<usize>, T)>) {
    if edits.is_empty() {
        return;
    }
    edits.sort_by_key(|(range, _)| (range.start, std::cmp::Reverse(range.end)));
    let (mut edited, mut done) = (String::new(), 0);
    for (range, replacement) in &edits {
        if range.start >= done {
            edited.extend([&text[done..range.start], replacement.as_ref()]);
        }
        done = done.max(range.end);
    }
    edited.push_str(&text[done..]);
    *text = edited;
}

/// Changes a text. It is told whether that is the path of one of the open files.
pub(super) type Rewrite<'a> = dyn FnMut(&mut String, bool) + 'a;

/// Offers every text to `rewrite`, names included, so that a name and its uses change together.
///
/// It goes through the stored form, so it misses no member, but it is too slow for every file that is opened.
pub(super) fn rewrite_all(contents: &mut Contents, rewrite: &mut Rewrite) {
    for model in &mut contents.models {
        let data = model.data.take();
        rewrite_stored(model, rewrite);
        model.data = data;
    }
    contents
        .reports
        .iter_mut()
        .for_each(|report| rewrite_stored(report, rewrite));
    contents
        .inputs
        .iter_mut()
        .for_each(|input| rewrite_stored(input, rewrite));
    contents
        .gaps
        .iter_mut()
        .for_each(|gap| rewrite_stored(gap, rewrite));
}

fn rewrite_stored<T: Serialize + DeserializeOwned>(value: &mut T, rewrite: &mut Rewrite) {
    let Ok(mut json) = serde_json::to_string(value) else {
        return;
    };
    let edits = json_edits(&json, rewrite);
    if !edits.is_empty() {
        splice(&mut json, edits);
        if let Ok(rewritten) = serde_json::from_str(&json) {
            *value = rewritten;
        }
    }
}

fn json_edits(json: &str, rewrite: &mut Rewrite) -> Vec<(Range<usize>, String)> {
    let (mut edits, mut at) = (Vec::new(), 0);
    while let Some(start) = json[at..].find('"').map(|found| at + found) {
        let mut strings = serde_json::Deserializer::from_str(&json[start..]).into_iter::<String>();
        let Some(Ok(old)) = strings.next() else { break };
        at = start + strings.byte_offset();
        let is_path = ["\"path\":", "\"file\":", "\"local\":"]
            .iter()
            .any(|key| json[..start].ends_with(key));
        if !json[at..].starts_with(':') {
            let mut new = old.clone();
            rewrite(&mut new, is_path);
            if new != old {
                edits.push((start..at, serde_json::Value::String(new).to_string()));
            }
        }
    }
    edits
}
