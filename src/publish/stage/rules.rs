//! Matches a stage's rules to the parameters and sources of the files.

use std::collections::BTreeMap;

use crate::config::{ParameterRule, PipelineStage, SourceRule};
use crate::lineage::Lineage;
use crate::lineage::m::{Parameter, Repoint, Source, repoint};
use crate::model::{Object, QueryId, SharedQueryId, SourceId, StorageMode};
use crate::privacy;
use crate::read::Contents;
use crate::service::connectors::{Trait, host_of};
use crate::service::facts::Date;
use crate::syntax::m::quote;
use crate::text::{fold, nearest, same_name};
use crate::workspace::Workspace;

#[derive(Debug, Clone)]
pub(crate) struct RuleOutcome {
    /// "the parameter Server", or "the source sql-dev". It never holds a parameter's value.
    pub subject: String,
    /// The parameters that it names, or the tables of the sources that it names.
    pub objects: Vec<Object>,
    /// Why it has no effect.
    pub fault: Option<RuleFault>,
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum RuleFault {
    /// With the name that was probably meant.
    Unmatched(Option<String>),
    /// The service would not let it be set. The reason is a clause.
    NotOffered(String),
}

/// The rules of the stages so far. A deployment copies from the stage before, so a value stays until a rule changes it.
pub(super) struct Changes<'a> {
    workspace: &'a Workspace,
    lineage: &'a Lineage,
    /// The M of each new value.
    parameters: BTreeMap<SharedQueryId, (&'a Parameter, String)>,
    /// Each new address and database.
    sources: BTreeMap<SourceId, (String, String)>,
}

const FIRST_STAGE: &str = "the first stage takes no rules, since nothing is deployed to it";

impl<'a> Changes<'a> {
    pub fn new(workspace: &'a Workspace, lineage: &'a Lineage) -> Self {
        Self {
            workspace,
            lineage,
            parameters: BTreeMap::new(),
            sources: BTreeMap::new(),
        }
    }

    pub fn add(&mut self, stage: &PipelineStage, is_first: bool) -> Vec<RuleOutcome> {
        let mut outcomes: Vec<_> = stage
            .parameter_rule
            .iter()
            .map(|rule| self.set_parameter(rule, is_first))
            .collect();
        let before = self.sources.clone();
        outcomes.extend(
            stage
                .source_rule
                .iter()
                .map(|rule| self.move_source(rule, &before, is_first)),
        );
        outcomes
    }

    fn set_parameter(&mut self, rule: &ParameterRule, is_first: bool) -> RuleOutcome {
        let (workspace, all) = (self.workspace, &self.lineage.m.parameters);
        let named: Vec<&Parameter> = all
            .iter()
            .filter(|found| workspace[found.id].name == rule.name)
            .collect();
        let mut fault = named.is_empty().then(|| {
            let mut queries = workspace
                .models
                .iter()
                .flat_map(|model| &model.shared_queries);
            if queries.any(|query| query.name == rule.name) {
                return RuleFault::NotOffered("it is an ordinary query, not a parameter".into());
            }
            RuleFault::Unmatched(
                nearest(
                    &rule.name,
                    all.iter().map(|found| &*workspace[found.id].name),
                )
                .map(str::to_owned),
            )
        });
        for parameter in &named {
            match if is_first {
                Err(FIRST_STAGE.into())
            } else {
                literal(&parameter.data_type, &rule.value)
            } {
                Ok(value) => _ = self.parameters.insert(parameter.id, (parameter, value)),
                Err(reason) => fault = Some(RuleFault::NotOffered(reason)),
            }
        }
        let objects = named
            .iter()
            .map(|parameter| QueryId::Shared(parameter.id).into())
            .collect();
        RuleOutcome {
            subject: format!("the parameter {}", rule.name),
            objects,
            fault,
        }
    }

    /// A rule may name a source as the file has it, or as the stage before has it.
    fn move_source(
        &mut self,
        rule: &SourceRule,
        before: &BTreeMap<SourceId, (String, String)>,
        is_first: bool,
    ) -> RuleOutcome {
        let used = self
            .lineage
            .m
            .sources()
            .filter(|(_, source)| source.is_used());
        let is_named = |address: &str, database: &str| {
            plain(address) == plain(&rule.from)
                && rule
                    .from_database
                    .as_ref()
                    .is_none_or(|wanted| same_name(wanted, database))
        };
        let (mut objects, mut refusal, mut moved) = (Vec::new(), None, false);
        for (id, source) in used.clone() {
            let written = (
                source.location.address.clone(),
                source.location.database.clone(),
            );
            let (address, database) = before.get(&id).unwrap_or(&written);
            if !is_named(address, database) && !is_named(&written.0, &written.1) {
                continue;
            }
            objects.extend(source.tables.iter().copied().map(Object::from));
            if let Some(reason) = if is_first {
                Some(FIRST_STAGE.into())
            } else {
                self.refusal(source, rule)
            } {
                refusal = Some(RuleFault::NotOffered(reason));
                continue;
            }
            let to = (
                rule.to.as_ref().unwrap_or(address).clone(),
                rule.to_database.as_ref().unwrap_or(database).clone(),
            );
            self.sources.insert(id, to);
            moved = true;
        }
        let unmatched = || {
            let on_host = used
                .clone()
                .find(|(_, source)| source.location.host() == Some(host_of(&rule.from)));
            let near = || {
                nearest(
                    &rule.from,
                    used.clone().map(|(_, source)| &*source.location.address),
                )
                .map(str::to_owned)
            };
            RuleFault::Unmatched(on_host.map(|(_, source)| source.name()).or_else(near))
        };
        let database = rule
            .from_database
            .as_ref()
            .map(|database| format!(" / {database}"))
            .unwrap_or_default();
        // What follows `?` in an address may be a signature.
        let mut from = rule.from.split('?').next().unwrap_or_default().to_owned();
        privacy::mask_text(&mut from);
        let subject = format!("the source {from}{database}");
        RuleOutcome {
            subject,
            objects,
            fault: (!moved).then(|| refusal.unwrap_or_else(unmatched)),
        }
    }

    fn refusal(&self, source: &Source, rule: &SourceRule) -> Option<String> {
        let name = source.connector_name();
        let is_direct = || {
            source
                .tables
                .iter()
                .any(|table| self.workspace[*table].mode() != Some(StorageMode::Import))
        };
        if !source
            .connector
            .is_some_and(|connector| connector.has(Trait::DeploymentRule))
        {
            Some(format!("data source rules do not cover {name}"))
        } else if source.function.starts_with("SapHana.") && is_direct() {
            Some(format!(
                "data source rules cover {name} only in Import mode"
            ))
        } else if rule.to.as_ref().is_some_and(|to| {
            to.starts_with("http") && to.contains("://") && !source.location.is_url()
        }) {
            Some("a rule cannot turn a server into a web address".into())
        } else if rule.to_database.is_some() && source.location.database.is_empty() {
            Some("the call that connects to it names no database".into())
        } else {
            None
        }
    }

    /// A copy of the files with these changes. None if there are no changes.
    pub fn applied(&self) -> Option<Workspace> {
        if self.parameters.is_empty() && self.sources.is_empty() {
            return None;
        }
        let mut copy = self.workspace.clone();
        let moves = self.sources.iter().map(|(id, (address, database))| {
            let source = &self.lineage.m[*id];
            Repoint {
                source,
                address: (*address != source.location.address).then_some(address),
                database: (*database != source.location.database).then_some(database),
            }
        });
        repoint(&mut copy, &moves.collect::<Vec<_>>());
        for (id, (parameter, value)) in &self.parameters {
            let text = &mut copy.models[id.model.index()].shared_queries[id.index as usize]
                .expression
                .text;
            if text.get(parameter.value_span.range()).is_some() {
                text.replace_range(parameter.value_span.range(), value);
            }
        }
        // A rule may give a parameter a password.
        let mut contents = Contents {
            models: std::mem::take(&mut copy.models),
            ..Contents::default()
        };
        privacy::mask(&mut contents);
        copy.models = contents.models;
        Some(copy)
    }
}

fn plain(address: &str) -> String {
    fold(address.trim().trim_end_matches(['/', '\\']))
}

/// The M for a value of a parameter's type, or why the service would not take it.
fn literal(data_type: &str, value: &str) -> Result<String, String> {
    let wrong = |wanted| format!("its type is {data_type}, so the value must be {wanted}");
    match data_type {
        "Any" | "Binary" => Err(format!(
            "a parameter of type {data_type} cannot be set in the service"
        )),
        "Number" | "Decimal" => {
            let number = value
                .trim()
                .parse::<f64>()
                .ok()
                .filter(|number| number.is_finite());
            number
                .map(|number| number.to_string())
                .ok_or_else(|| wrong("a number"))
        }
        "Logical" => fold(value.trim())
            .parse::<bool>()
            .map(|truth| truth.to_string())
            .map_err(|_| wrong("true or false")),
        "Date" | "DateTime" | "DateTimeZone" if value.get(..10).and_then(Date::parse).is_none() => {
            Err(wrong("a date, as YYYY-MM-DD"))
        }
        "Date" | "DateTime" | "DateTimeZone" | "Time" | "Duration" => {
            Ok(format!("{data_type}.FromText({})", quote(value)))
        }
        _ => Ok(quote(value)),
    }
}
