//! The last step: what a deployment pipeline copies, and what each stage needs.

use super::connect::route_name;
use super::pages::*;
use super::{PlanRow, PlanStep, Planner};
use crate::config::Question;
use crate::lineage::m::Source;
use crate::model::QueryId;
use crate::publish::routes::Gateway;
use crate::publish::stage::{Rehearsal, RuleFault, RuleOutcome, StageSource};
use crate::service::connectors::Trait;
use crate::service::facts::FACTS;
use crate::text::{count, list};

impl Planner<'_> {
    pub(super) fn promote(self) -> PlanStep {
        let checks = [
            "pipeline-needs-capacity",
            "pipeline-source-not-switchable",
            "parameter-not-editable",
            "pipeline-deploy-fails",
            "non-production-source",
            "stage-rule-unmatched",
            "stage-rule-not-offered",
            "stage-reads-test-source",
        ];
        let step = PlanStep::new("Promote", &checks, &[PIPELINES, RULES]);
        let names = list(
            self.pipeline.stages.iter().map(|stage| &stage.name),
            usize::MAX,
        );
        let answer = match self.config.has_pipeline() {
            Some(false) => return step.skip("No deployment pipeline is used."),
            None => return step
                .skip(
                    "If you use a deployment pipeline, it copies definitions to the next stage, and no data.",
                )
                .asks(&[Question::Pipeline]),
            Some(true) if names.is_empty() => {
                "A deployment copies definitions to the next stage, and no data.".to_owned()
            }
            Some(true) => format!("Deployments copy definitions, and no data, through {names}."),
        };
        let used = self
            .lineage
            .m
            .sources()
            .filter(|(_, source)| source.is_used());
        let stages = || self.pipeline.in_view();
        let sources = stages().flat_map(|(index, stage)| {
            stage
                .sources
                .iter()
                .map(move |source| self.source_row(index, source))
        });
        let rules =
            stages().flat_map(|(_, stage)| stage.rules.iter().map(|rule| rule_row(stage, rule)));
        step.answer(answer)
            .fact("Credentials, the gateway, the refresh schedule, role members, permissions and the app are not copied.")
            .fact("A rule acts at the next deployment to its stage. Without one, a stage gets the sources of the stage before.")
            .fact(format!("Every workspace needs a capacity or Premium Per User. One deployment moves at most {} items.", FACTS.deployment_items.value))
            .fact_if(names.is_empty(), "Describe the stages in preflight.toml to rehearse their rules.")
            .table("How each source can be switched", &["Source", "Rule"], used.map(|(id, source)| self.row(id, [self.switch(source)])))
            .table("What each stage reads", &["Stage", "Source", "Connector", "Route", "Comes from"], sources)
            .table("Rules", &["Stage", "Rule for", "Result"], rules)
            .table("To set by hand", &["Stage", "After the first deployment"], stages().map(|(index, stage)| self.by_hand(index, stage)))
    }

    fn switch(self, source: &Source) -> String {
        let mut parameters: Vec<_> = source
            .calls
            .iter()
            .flat_map(|call| &call.parameters)
            .copied()
            .collect();
        parameters.sort();
        parameters.dedup();
        if !parameters.is_empty() {
            format!(
                "A parameter rule on {}",
                self.names(parameters.into_iter().map(QueryId::Shared), 4)
            )
        } else if source
            .connector
            .is_some_and(|connector| connector.has(Trait::DeploymentRule))
        {
            "A data source rule".into()
        } else {
            "None, until its location is a parameter".into()
        }
    }

    fn source_row(self, stage: usize, source: &StageSource) -> PlanRow {
        let stages = &self.pipeline.stages;
        let origin = match source.since {
            0 => "The file".to_owned(),
            since if since == stage => "This stage's rule".to_owned(),
            since => format!("A rule of {}", stages[since].name),
        };
        PlanRow::plain([
            &*stages[stage].name,
            &source.name,
            &source.connector,
            route_name(source.gateway),
            &origin,
        ])
    }

    fn by_hand(self, index: usize, stage: &Rehearsal) -> PlanRow {
        let through_gateway = stage
            .sources
            .iter()
            .filter(|source| source.gateway == Gateway::Required)
            .count();
        let is_imported = stage
            .sources
            .iter()
            .flat_map(|source| &source.tables)
            .any(|table| self.workspace[*table].is_cached());
        let rules = stage
            .rules
            .iter()
            .filter(|rule| rule.fault.is_none())
            .count();
        let counted = [
            (rules, "create", "rule", " and deploy again"),
            (stage.sources.len(), "enter credentials for", "source", ""),
            (through_gateway, "map", "source", " to the gateway"),
            (self.roles().count(), "add members to", "role", ""),
        ];
        let mut jobs: Vec<String> = counted
            .into_iter()
            .filter(|(n, ..)| *n > 0)
            .map(|(n, verb, noun, rest)| format!("{verb} {}{rest}", count(n, noun)))
            .collect();
        if is_imported {
            let is_scheduled = self.config.in_stage(index).profile.plans_refresh();
            jobs.push(
                if is_scheduled {
                    "refresh and set the schedule"
                } else {
                    "refresh once"
                }
                .into(),
            );
        }
        jobs.push("give readers access".into());
        let mut jobs = jobs.join("; ");
        jobs[..1].make_ascii_uppercase();
        PlanRow::plain([stage.name.clone(), jobs])
    }
}

fn rule_row(stage: &Rehearsal, rule: &RuleOutcome) -> PlanRow {
    let result = match &rule.fault {
        None => "Applied".to_owned(),
        Some(RuleFault::Unmatched(_)) => "Matches nothing, so the deployment fails".to_owned(),
        Some(RuleFault::NotOffered(reason)) => format!("Cannot be set: {reason}"),
    };
    PlanRow::plain([stage.name.clone(), rule.subject.clone(), result])
}
