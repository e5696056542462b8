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

    if config.stage.is_empty() {
        if out.answer(Question::Capacity, config.profile.capacity) == Some(Capacity::Shared) {
            report(out, "The workspace");
        }
        return;
    }

    let mut on_shared = Vec::new();
    for stage in &config.stage {
        let capacity = stage.profile.capacity.or(config.profile.capacity);
        if out.answer(Question::Capacity, capacity) == Some(Capacity::Shared) {
            on_shared.push(&stage.name);
        }
    }
    if !on_shared.is_empty() {
        report(out, &format!("The workspace of {}", list(on_shared, 10)));
    }
}

fn report(out: &mut Findings, workspace: &str) {
    out.add_general(format!(
        "{workspace} is on shared capacity, which a deployment pipeline cannot use."
    ));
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

    #[test]
    fn a_stage_of_unknown_capacity_is_not_checked_wherever_it_stands() {
        let stages = "[[stage]]\nname = 'A'\nprofile.capacity = 'shared'\n[[stage]]\nname = 'B'";
        let file = Fixture::new().config(stages);
        file.assert_fires(&CHECK, Severity::Error, "of A is");
        assert!(file.not_checked(&CHECK).unwrap().contains("`capacity`"));
    }
}
