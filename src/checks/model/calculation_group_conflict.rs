use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::TableId;
use crate::text::count;

pub(super) const CHECK: Check = Check {
    id: "calculation-group-conflict",
    severity: Severity::Warning,
    needs: &[Need::Model],
    title: "Calculation group at odds with the file",
    finds: "A calculation group with no items, or a narrative visual on a model that has a \
        calculation group.",
    why: "An empty group does nothing but turn off implicit measures. Narrative visuals do not \
        support models with calculation groups.",
    fix: "Add items to the group, or remove the group or the visual.",
    sources: &[
        "https://learn.microsoft.com/analysis-services/tabular-models/calculation-groups",
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((_, model)) = cx.model() else { return };
    let groups: Vec<_> = cx
        .tables()
        .filter_map(|(id, table)| Some((id, table.calculation_group.as_ref()?)))
        .collect();

    for &(id, group) in &groups {
        if group.items.is_empty() && group.no_selection.is_none() && !model.partial {
            let message = format!("Calculation group {} has no items.", cx.label(id));
            out.add(id, message);
        }
    }

    if let Some(&(first, _)) = groups.first() {
        report_narratives(cx, out, first);
    }
}

fn report_narratives(cx: &Context, out: &mut Findings, group: TableId) {
    let narratives: Vec<_> = cx
        .visuals()
        .filter(|(_, visual)| visual.visual_type == "aiNarratives")
        .map(|(id, _)| id)
        .collect();
    if narratives.is_empty() {
        return;
    }

    let message = format!(
        "{} may not work, because the model has the calculation group {}.",
        count(narratives.len(), "narrative visual"),
        cx.label(group)
    );
    out.add(group, message).also(narratives).key("narrative");
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn an_empty_group_or_a_narrative_conflicts() {
        Fixture::new().calculation_group("When", &[]).assert_fires(
            &CHECK,
            Severity::Warning,
            "no items",
        );
        let filled = Fixture::new().calculation_group("When", &[("Now", "SELECTEDMEASURE()")]);
        filled.assert_silent(&CHECK);
        filled.visual("aiNarratives", &[]).assert_fires(
            &CHECK,
            Severity::Warning,
            "1 narrative visual",
        );
        Fixture::new()
            .visual("aiNarratives", &[])
            .assert_silent(&CHECK);
    }
}
