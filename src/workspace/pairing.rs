//! Which model each report reads.

use super::Workspace;
use crate::derive::{apply, string_enum};
use crate::model::{Connection, GapScope, InputFormat, Model, ModelId, Report};
use crate::read::{file_name, is_service};
use crate::text::{fold, same_name};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Pairing {
    pub model: ModelId,
    pub kind: PairingKind,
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
    items.next().filter(|_| items.next().is_none())
}

/// Whether the user's `text` is this name, or the end of this path.
fn is_meant(text: &str, name: &str, path: &str) -> bool {
    let (text, path) = (fold(text).replace('\\', "/"), fold(path));
    let text = text.trim_start_matches("./").trim_end_matches('/');
    text == fold(name)
        || path
            .strip_suffix(text)
            .is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

impl Workspace {
    pub(super) fn find_pairing(
        &self,
        report: &Report,
        choices: &[PairingChoice],
    ) -> Option<Pairing> {
        let paired = |kind| move |model| Pairing { model, kind };
        let chosen = self
            .chosen_model(report, choices)
            .map(paired(PairingKind::Chosen));
        if chosen.is_some() || self.has_lost_its_model(report) {
            return chosen;
        }
        let declared = self.declared_model(report).map(|model| {
            let kind = if self.is_in_doubt(report, model) {
                PairingKind::Guessed
            } else {
                PairingKind::Declared
            };
            Pairing { model, kind }
        });
        declared.or_else(|| self.only_model().map(paired(PairingKind::Guessed)))
    }

    /// Whether the report came with a model that could not be read. Such a report is not a thin one.
    pub fn has_lost_its_model(&self, report: &Report) -> bool {
        let Connection::Local(path) = &report.connection else {
            return false;
        };
        self.inputs
            .iter()
            .any(|input| input.unread_models.contains(path))
    }

    /// The open model that a composite model reaches as `database` on `server`.
    pub fn upstream_model(
        &self,
        composite: ModelId,
        server: &str,
        database: &str,
    ) -> Option<ModelId> {
        // A package is published to the service, never to an Analysis Services server.
        let may_be_there = |model: &Model| {
            let format = self
                .inputs
                .get(model.input as usize)
                .map(|input| input.format);
            is_service(server) || !matches!(format, Some(InputFormat::Pbix | InputFormat::Pbit))
        };
        let named = self.models().filter(|(id, model)| {
            *id != composite && model.is_called(database) && may_be_there(model)
        });
        only(named).map(|(id, _)| id)
    }

    /// A later choice overrules an earlier one.
    fn chosen_model(&self, report: &Report, choices: &[PairingChoice]) -> Option<ModelId> {
        let choices = choices
            .iter()
            .rev()
            .filter(|choice| is_meant(&choice.report, &report.name, &report.path));
        let model = |choice: &PairingChoice| {
            let exact = self.models().find(|(_, model)| model.path == choice.model);
            exact.or_else(|| {
                self.models()
                    .find(|(_, model)| is_meant(&choice.model, &model.name, &model.path))
            })
        };
        choices.filter_map(model).map(|(id, _)| id).next()
    }

    fn declared_model(&self, report: &Report) -> Option<ModelId> {
        let find = |is_named: &dyn Fn(&Model) -> bool| {
            let named = self.models().filter(|(_, model)| is_named(model));
            let own = only(
                named
                    .clone()
                    .filter(|(_, model)| model.input == report.input),
            );
            own.or_else(|| only(named)).map(|(id, _)| id)
        };
        match &report.connection {
            // Folders that were added one by one have lost the path between them, but not their names.
            Connection::Local(path) => find(&|model| model.path == *path)
                .or_else(|| find(&|model| same_name(file_name(&model.path), file_name(path)))),
            Connection::Live(live) => find(&|model| model.is_called(&live.model_id))
                .or_else(|| find(&|model| live.names(model))),
            Connection::None => None,
        }
    }

    /// Whether the connection gives a project's logical id but another model's name. Unlike the id of a published
    /// model, a logical id is copied with its folder.
    fn is_in_doubt(&self, report: &Report, model: ModelId) -> bool {
        let (Connection::Live(live), model) = (&report.connection, &self[model]) else {
            return false;
        };
        let input = self.inputs.get(model.input as usize);
        !model.is_called(&live.database)
            && input.is_some_and(|input| {
                input.format == InputFormat::Project && !input.published_before
            })
    }

    /// The only model given. A file that could not be read may have held another.
    fn only_model(&self) -> Option<ModelId> {
        let lost_one = self.gaps.iter().any(|gap| gap.scope == GapScope::Input)
            || self
                .inputs
                .iter()
                .any(|input| !input.unread_models.is_empty());
        only(self.models()).filter(|_| !lost_one).map(|(id, _)| id)
    }
}
