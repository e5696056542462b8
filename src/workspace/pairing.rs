//! Which model each report reads.

use super::Workspace;
use crate::derive::{apply, string_enum};
use crate::model::{Connection, InputFormat, InputId, ModelId, Report, ReportId};
use crate::read::{file_name, is_service, path};
use crate::text::same_name;

/// The model that a report reads, and how that is known.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pairing {
    pub model: ModelId,
    pub kind: PairingKind,
    /// Why it is only a guess, if it is one.
    pub guess: Option<Guess>,
}

/// Why a pairing is not certain.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Guess {
    /// The report names none of the open models, but only one is open.
    OnlyModel,
    /// The connection gives a project's logical id but another model's name. Unlike the id of a
    /// published model, a logical id is copied with its folder.
    NameDisagrees,
}

impl Guess {
    /// The reason, as a clause.
    pub fn reason(self) -> &'static str {
        match self {
            Self::OnlyModel => "it is the only model given",
            Self::NameDisagrees => "its connection has that model's id, but another name",
        }
    }
}

impl Pairing {
    fn certain(model: ModelId, kind: PairingKind) -> Self {
        Self {
            model,
            kind,
            guess: None,
        }
    }

    fn guessed(model: ModelId, guess: Guess) -> Self {
        Self {
            model,
            kind: PairingKind::Guessed,
            guess: Some(guess),
        }
    }
}

/// How a report came to be paired with its model.
#[apply(string_enum)]
#[non_exhaustive]
pub enum PairingKind {
    /// The report names the model.
    Declared,
    /// It was the only model given, or the report names it in two ways that disagree.
    /// Findings that rest on a guess are warnings at most.
    Guessed,
    /// The user settled it.
    Chosen,
}

/// A pairing that the user settles. Each side is a name or the end of a path.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct PairingChoice {
    pub report: String,
    pub model: String,
}

/// The one item, if there is exactly one.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    match (items.next(), items.next()) {
        (Some(item), None) => Some(item),
        _ => None,
    }
}

/// Whether what the user wrote is this name, or the end of this path.
fn is_meant(written: &str, name: &str, path: &str) -> bool {
    same_name(written, name) || path::ends_with(path, written)
}

impl Workspace {
    /// The user's choice comes first, then the report's own connection, and last a guess.
    pub(super) fn find_pairing(
        &self,
        report: &Report,
        choices: &[PairingChoice],
    ) -> Option<Pairing> {
        if let Some(model) = self.chosen_model(report, choices) {
            return Some(Pairing::certain(model, PairingKind::Chosen));
        }
        if self.has_lost_its_model(report) {
            return None;
        }

        match self.declared_model(report) {
            Some(model) if self.name_disagrees(report, model) => {
                Some(Pairing::guessed(model, Guess::NameDisagrees))
            }
            Some(model) => Some(Pairing::certain(model, PairingKind::Declared)),
            None if self.model_index.may_lack_a_model => None,
            None => only(self.models()).map(|(model, _)| Pairing::guessed(model, Guess::OnlyModel)),
        }
    }

    /// Whether the report came with a model that could not be read. Such a report is not a thin
    /// one.
    pub fn has_lost_its_model(&self, report: &Report) -> bool {
        matches!(&report.connection, Connection::Local(path) if self.model_index.is_unread(path))
    }

    /// The open models that a report could belong to, if it is paired with none. A model can have
    /// any name in the service, so a name that differs rules none out.
    pub fn possible_models(&self, report: ReportId) -> Vec<ModelId> {
        if self.model_of(report).is_some() || self.has_lost_its_model(&self[report]) {
            return Vec::new();
        }

        let models = self.models().map(|(id, _)| id);
        match &self[report].connection {
            Connection::Live(live) if !live.service => {
                models.filter(|id| !self.is_package(*id)).collect()
            }
            _ => models.collect(),
        }
    }

    /// The open models that a composite model may reach as `database` on `server`.
    pub fn upstream_models(
        &self,
        composite: ModelId,
        server: &str,
        database: &str,
    ) -> Vec<ModelId> {
        let named = self.model_index.called(database).iter().copied();
        named
            .filter(|id| *id != composite && (is_service(server) || !self.is_package(*id)))
            .collect()
    }

    /// Whether `model = "…"` in the configuration, or `--model`, means this model: it gives its
    /// name, or the end of its path or of its input's.
    pub fn is_model_meant(&self, written: &str, id: ModelId) -> bool {
        let model = &self[id];
        is_meant(written, &model.name, &model.path)
            || path::ends_with(&self.unit_of(id).file, written)
    }

    /// The single names that [`Self::is_model_meant`] accepts for a model.
    pub fn short_names_of(&self, id: ModelId) -> [&str; 3] {
        [
            &self[id].name,
            file_name(&self[id].path),
            file_name(&self.unit_of(id).file),
        ]
    }

    /// The shortest text for which [`Self::is_model_meant`] holds of this model and no other.
    pub fn distinct_model_name(&self, id: ModelId) -> String {
        let model = &self[id];
        let path_ends = model
            .path
            .rmatch_indices('/')
            .map(|(at, _)| &model.path[at + 1..]);
        let is_distinct = |name: &&str| {
            self.models()
                .all(|(other, _)| other == id || !self.is_model_meant(name, other))
        };

        let mut candidates = std::iter::once(model.name.as_str()).chain(path_ends);
        candidates
            .find(is_distinct)
            .unwrap_or(&model.path)
            .to_owned()
    }

    /// A package is published to the service, never to an Analysis Services server.
    fn is_package(&self, model: ModelId) -> bool {
        matches!(
            self[InputId(self[model].input)].format,
            InputFormat::Pbix | InputFormat::Pbit
        )
    }

    /// The model that a `[[pair]]` gives the report. A later one overrules an earlier one.
    fn chosen_model(&self, report: &Report, choices: &[PairingChoice]) -> Option<ModelId> {
        let model_of = |choice: &PairingChoice| {
            let exact = self.model_index.at(&choice.model).first().copied();
            let mut models = self.models().map(|(id, _)| id);
            exact.or_else(|| models.find(|id| self.is_model_meant(&choice.model, *id)))
        };
        choices
            .iter()
            .rev()
            .filter(|choice| is_meant(&choice.report, &report.name, &report.path))
            .find_map(model_of)
    }

    /// The one open model that the report's connection names.
    fn declared_model(&self, report: &Report) -> Option<ModelId> {
        let index = &self.model_index;
        // Of several candidates, only one that came with the report is certain.
        let choose = |candidates: &[ModelId]| {
            let in_same_input = candidates
                .iter()
                .filter(|id| self[**id].input == report.input);
            only(in_same_input)
                .or_else(|| only(candidates.iter()))
                .copied()
        };

        match &report.connection {
            // Folders that were dropped on the page one by one have lost their relative paths, so
            // the folder's name alone is tried next.
            Connection::Local(path) => {
                choose(index.at(path)).or_else(|| choose(index.with_file_name_of(path)))
            }
            Connection::Live(live) => choose(index.called(&live.model_id)).or_else(|| {
                let mut by_either =
                    [index.called(&live.model_id), index.called(&live.database)].concat();
                by_either.sort();
                by_either.dedup();
                choose(&by_either)
            }),
            Connection::None => None,
        }
    }

    /// See [`Guess::NameDisagrees`].
    fn name_disagrees(&self, report: &Report, model: ModelId) -> bool {
        let Connection::Live(live) = &report.connection else {
            return false;
        };
        let input = &self[InputId(self[model].input)];
        !self[model].is_called(&live.database)
            && input.format == InputFormat::Project
            && !input.published_before
    }
}
