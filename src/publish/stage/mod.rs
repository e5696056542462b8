//! Rehearses a deployment pipeline: applies each stage's rules to a copy of the files, as the
//! service would.

mod marker;
mod rules;
#[cfg(test)]
pub(crate) mod tests;

pub(crate) use marker::marker;
pub(crate) use rules::{RuleFault, RuleOutcome};

use super::routes::{self, Gateway};
use crate::config::Config;
use crate::lineage::Lineage;
use crate::lineage::m::Source;
use crate::model::{ModelId, TableId};
use crate::workspace::Workspace;

/// What each stage of the configuration would hold. Without stages it is empty.
#[derive(Debug, Clone, Default)]
pub(crate) struct Pipeline {
    pub stages: Vec<Rehearsal>,
    /// The stage that the rest of the analysis is of, if one was chosen.
    pub current: Option<usize>,
    /// The same rehearsal of the published version.
    pub published: Option<Box<Pipeline>>,
}

/// What one stage would hold after a deployment.
#[derive(Debug, Clone)]
pub(crate) struct Rehearsal {
    pub name: String,
    pub production: bool,
    pub rules: Vec<RuleOutcome>,
    /// What the loaded tables of each model read, in the order of the models.
    pub sources: Vec<StageSource>,
}

impl Rehearsal {
    pub fn sources_of(&self, model: ModelId) -> &[StageSource] {
        model.slice_of(&self.sources, |source| source.model)
    }
}

/// A source as one model has it in one stage. It holds no `SourceId`, since those differ from stage
/// to stage.
#[derive(Debug, Clone)]
pub(crate) struct StageSource {
    pub model: ModelId,
    pub name: String,
    pub connector: String,
    pub gateway: Gateway,
    pub tables: Vec<TableId>,
    /// The first stage in which the model reads it.
    pub since: usize,
    /// The word in its name that suggests that it is not production.
    pub marker: Option<&'static str>,
    /// Its [`Source::key`], by which later stages recognise it.
    key: String,
    /// Kept so that its route can be judged again under other answers.
    traced: Source,
}

impl Pipeline {
    /// `workspace` and `lineage` are those of the files as they are.
    pub fn rehearse(workspace: &Workspace, lineage: &Lineage, config: &Config) -> Self {
        let mut pipeline = Self::default();
        let mut changes = rules::Changes::new(workspace, lineage);
        for (index, stage) in config.stage.iter().enumerate() {
            let rules = changes.add(stage, index == 0);
            let config = config.in_stage(index);

            let staged = changes.applied().map(|copy| Lineage::new(&copy, &[]));
            let queries = &staged.as_ref().unwrap_or(lineage).m;
            let mut sources = Vec::new();
            for (model, _) in workspace.models() {
                for (_, source) in queries.used_sources(model) {
                    sources.push(pipeline.describe(model, source, &config));
                }
            }

            let production = config.profile.production == Some(true);
            pipeline.stages.push(Rehearsal {
                name: stage.name.clone(),
                production,
                rules,
                sources,
            });
        }
        pipeline
    }

    /// Takes the answers of a configuration that has the same stages and rules.
    pub fn answer(&mut self, config: &Config) {
        for (index, stage) in self.stages.iter_mut().enumerate() {
            let config = config.in_stage(index);
            stage.production = config.profile.production == Some(true);
            for source in &mut stage.sources {
                source.gateway = routes::route(&source.traced, &config).gateway;
            }
        }
        if let Some(published) = &mut self.published {
            published.answer(config);
        }
    }

    /// Chooses a stage, and gives the files as that stage holds them. Trace them again, and check
    /// them with [`Config::in_stage`].
    ///
    /// `workspace` and `lineage` are those of the files as they are.
    pub fn enter(
        &mut self,
        stage: usize,
        workspace: &Workspace,
        lineage: &Lineage,
        config: &Config,
    ) -> Workspace {
        self.current = Some(stage);
        let mut changes = rules::Changes::new(workspace, lineage);
        for (index, rules) in config.stage.iter().enumerate().take(stage + 1) {
            changes.add(rules, index == 0);
        }
        changes.applied().unwrap_or_else(|| workspace.clone())
    }

    /// The chosen stage, or else all of them.
    pub fn in_view(&self) -> impl Iterator<Item = (usize, &Rehearsal)> {
        self.stages
            .iter()
            .enumerate()
            .filter(|(index, _)| self.current.is_none_or(|current| current == *index))
    }

    /// Describes a source of the stage that comes next.
    fn describe(&self, model: ModelId, source: &Source, config: &Config) -> StageSource {
        let key = source.key();
        let reads_it =
            |stage: &Rehearsal| stage.sources_of(model).iter().any(|known| known.key == key);
        let since = self.stages.iter().position(reads_it);
        StageSource {
            model,
            name: source.name(),
            connector: source.connector_name().to_owned(),
            gateway: routes::route(source, config).gateway,
            tables: source.tables.clone(),
            since: since.unwrap_or(self.stages.len()),
            marker: marker(&source.location),
            key,
            traced: source.clone(),
        }
    }
}
