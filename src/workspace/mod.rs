//! The open inputs, with reports paired to models.

mod access;
mod code;
mod pairing;
pub(crate) mod texts;
mod unit;

pub use pairing::PairingKind;
pub(crate) use pairing::{Pairing, PairingChoice};
pub(crate) use unit::{GapsByInput, Unit};

use crate::model::{Gap, Input, Model, ModelId, Report, ReportId};
use crate::read::Contents;

/// Index it by any typed position: `workspace[column_id]`.
#[derive(Debug, Clone, Default)]
pub(crate) struct Workspace {
    pub inputs: Vec<Input>,
    pub models: Vec<Model>,
    pub reports: Vec<Report>,
    /// What could not be read. Lineage keeps its own list, of code that could not be parsed.
    pub gaps: Vec<Gap>,
    /// One for each report.
    pairings: Vec<Option<Pairing>>,
    units: Vec<Unit>,
    model_index: pairing::ModelIndex,
}

impl Workspace {
    pub fn new(contents: Contents, choices: &[PairingChoice]) -> Self {
        let mut workspace = Self::unpaired(contents);
        workspace.pair(choices);
        workspace
    }

    fn unpaired(
        Contents {
            inputs,
            models,
            reports,
            gaps,
        }: Contents,
    ) -> Self {
        let model_index = pairing::ModelIndex::new(&inputs, &models, &gaps);
        Self {
            inputs,
            models,
            reports,
            gaps,
            model_index,
            ..Self::default()
        }
    }

    /// The same pairings over an edited copy of the contents.
    pub fn with_contents(&self, contents: Contents) -> Self {
        let mut workspace = Self::unpaired(contents);
        workspace.pairings.clone_from(&self.pairings);
        workspace.units = workspace.divide_into_units();
        workspace
    }

    pub fn into_contents(self) -> Contents {
        Contents {
            inputs: self.inputs,
            models: self.models,
            reports: self.reports,
            gaps: self.gaps,
        }
    }

    /// What a snapshot among the inputs kept of the run that made it.
    pub fn saved(&self) -> Option<&crate::model::Saved> {
        self.inputs.iter().find_map(|input| input.saved.as_ref())
    }

    /// The scans that a snapshot kept, if its models are all that is open.
    pub fn saved_scans(&self) -> Vec<Option<crate::model::ValueScan>> {
        let scans = self.saved().map(|saved| &saved.scans);
        scans
            .filter(|scans| scans.len() == self.models.len())
            .cloned()
            .unwrap_or_default()
    }

    /// Pairs every report anew.
    pub fn pair(&mut self, choices: &[PairingChoice]) {
        self.pairings = self
            .reports
            .iter()
            .map(|report| self.find_pairing(report, choices))
            .collect();
        self.units = self.divide_into_units();
    }

    pub fn pairing(&self, report: ReportId) -> Option<Pairing> {
        self.pairings.get(report.index()).copied().flatten()
    }

    pub fn model_of(&self, report: ReportId) -> Option<ModelId> {
        self.pairing(report).map(|pairing| pairing.model)
    }

    pub fn reports_of(&self, model: ModelId) -> impl Iterator<Item = (ReportId, &Report)> {
        self.unit_of(model)
            .reports
            .iter()
            .map(|id| (*id, &self[*id]))
    }
}
