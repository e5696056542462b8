use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::Usage;

pub(super) const CHECK: Check = Check {
    id: "unused-measure",
    severity: Severity::Info,
    needs: &[Need::Model, Need::Report, Need::Dax],
    title: "Unused measure",
    finds: "A measure that no visual, filter, bookmark or role reaches, even through other DAX.",
    why: "It clutters the field list, and someone must maintain a formula that nobody sees.",
    fix: "Confirm that no other report or workbook uses this model, then delete the measure.",
    sources: &["https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (model, _) in cx.workspace.models() {
        for (id, _) in cx.workspace.model_measures(model) {
            if cx.lineage.usage(id) == Some(Usage::Unused) {
                out.add(id, format!("Nothing in the open reports uses {}.", cx.label(id)));
            }
        }
    }
}
