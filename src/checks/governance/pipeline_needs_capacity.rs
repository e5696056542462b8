use crate::checks::{Check, Context, Findings, Severity};
use crate::config::Question;
use crate::service::facts::Capacity;
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "pipeline-needs-capacity",
    severity: Severity::Error,
    needs: &[],
    title: "A pipeline needs a capacity",
    finds: "A deployment pipeline whose workspace is on shared capacity.",
    why: "Only a workspace on a capacity or on Premium Per User can be assigned to a stage.",
    fix: "Move the workspaces to Premium Per User or to a capacity.",
    sources: &[
        "https://learn.microsoft.com/fabric/cicd/deployment-pipelines/understand-the-deployment-process",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let config = cx.config;
    if out.answer(Question::Pipeline, config.has_pipeline()) != Some(true) {
        return;
    }
    let stages = config
        .stage
        .iter()
        .map(|stage| (stage, stage.profile.capacity.or(config.profile.capacity)));
    let capacities: Vec<_> = if config.stage.is_empty() {
        vec![config.profile.capacity]
    } else {
        stages.clone().map(|(_, it)| it).collect()
    };
    if capacities
        .into_iter()
        .any(|capacity| out.answer(Question::Capacity, capacity) == Some(Capacity::Shared))
    {
        let shared = stages.filter(|(_, capacity)| *capacity == Some(Capacity::Shared));
        let names = list(shared.map(|(stage, _)| &stage.name), 10);
        let workspace = if names.is_empty() {
            "The workspace".to_owned()
        } else {
            format!("The workspace of {names}")
        };
        out.add_general(format!(
            "{workspace} is on shared capacity, which a deployment pipeline cannot use."
        ));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn premium_per_user_is_enough() {
        Fixture::new()
            .profile("pipeline = true\ncapacity = 'shared'")
            .assert_fires(&CHECK, Severity::Error, "shared capacity");
        Fixture::new()
            .profile("pipeline = true\ncapacity = 'ppu'")
            .assert_silent(&CHECK);
    }

    #[test]
    fn each_stage_is_judged() {
        let stages =
            "[[stage]]\nname = 'Draft'\nprofile.capacity = 'shared'\n[[stage]]\nname = 'Live'";
        Fixture::new()
            .profile("capacity = 'F2'")
            .config(stages)
            .assert_fires(&CHECK, Severity::Error, "of Draft is");
    }
}
