//! The parts of a workspace that are checked on their own.

use super::Workspace;
use crate::model::{Gap, GapScope, InputId, ModelId, Object, ReportId};

/// A model with the reports that read it, a report whose model is not open, or a file that gave
/// neither. Checks see one unit at a time, so its result is the same beside any unrelated files.
#[derive(Debug, Clone, Default)]
pub(crate) struct Unit {
    /// The path by which outputs name it: that of its model's input, or else of its report's.
    pub file: String,
    pub model: Option<ModelId>,
    pub reports: Vec<ReportId>,
    /// The files that it answers for as files, for instance for their size. Each is in one unit.
    pub inputs: Vec<InputId>,
}

impl Unit {
    /// Its model and its reports.
    pub fn roots(&self) -> impl Iterator<Item = Object> + Clone + use<'_> {
        let reports = self.reports.iter().copied().map(Object::Report);
        self.model.map(Object::Model).into_iter().chain(reports)
    }
}

impl Workspace {
    /// One for each model in order, and then the rest.
    pub fn units(&self) -> &[Unit] {
        &self.units
    }

    pub fn unit_of(&self, model: ModelId) -> &Unit {
        &self.units[model.index()]
    }

    pub(super) fn divide_into_units(&self) -> Vec<Unit> {
        let unit_in = |input: u32| Unit {
            file: self[InputId(input)].path.clone(),
            ..Unit::default()
        };
        let mut units = Vec::new();
        let mut unit_of_input = vec![None; self.inputs.len()];

        for (id, model) in self.models() {
            unit_of_input[model.input as usize].get_or_insert(units.len());
            units.push(Unit {
                model: Some(id),
                ..unit_in(model.input)
            });
        }

        for (id, report) in self.reports() {
            let position = match self.model_of(id) {
                Some(model) => model.index(),
                None => {
                    units.push(unit_in(report.input));
                    units.len() - 1
                }
            };
            units[position].reports.push(id);
            unit_of_input[report.input as usize].get_or_insert(position);
        }

        for (id, _) in self.inputs() {
            let unit = match unit_of_input[id.index()] {
                Some(position) => &mut units[position],
                None => units.push_mut(unit_in(id.0)),
            };
            unit.inputs.push(id);
        }

        let unopened = self
            .gaps
            .iter()
            .filter(|gap| gap.input.is_none() && gap.scope == GapScope::Input);
        units.extend(unopened.map(|gap| Unit {
            file: gap.file.clone(),
            ..Unit::default()
        }));
        units
    }
}

/// Gaps, indexed by the input that they lie in.
#[derive(Default)]
pub(crate) struct GapsByInput {
    by_input: Vec<Vec<Gap>>,

    /// The gaps whose input is not known, which count against every unit.
    unplaced: Vec<Gap>,
    /// A whole file could not be opened. It may be a report on any model.
    pub has_unopened_file: bool,
}

impl GapsByInput {
    pub fn new<'a>(workspace: &Workspace, gaps: impl Iterator<Item = &'a Gap>) -> Self {
        let mut index = Self {
            by_input: vec![Vec::new(); workspace.inputs.len()],
            ..Self::default()
        };
        for gap in gaps {
            index.has_unopened_file |= gap.scope == GapScope::Input;
            match gap.input {
                Some(input) => index.by_input[input as usize].push(gap.clone()),
                None if gap.scope != GapScope::Input => index.unplaced.push(gap.clone()),
                None => {}
            }
        }
        index
    }

    /// The gaps in the files of a unit.
    pub fn of_unit(
        &self,
        workspace: &Workspace,
        unit: &Unit,
    ) -> impl Iterator<Item = &Gap> + use<'_> {
        let holders = unit.roots().filter_map(|root| workspace.input_of(root));
        let inputs: std::collections::BTreeSet<_> =
            holders.chain(unit.inputs.iter().copied()).collect();
        inputs
            .into_iter()
            .flat_map(|input| self.of_input(input))
            .chain(&self.unplaced)
    }

    pub fn of_input(&self, input: InputId) -> &[Gap] {
        &self.by_input[input.index()]
    }
}
