use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::service::facts::Capacity;

pub(super) const CHECK: Check = Check {
    id: "hybrid-needs-capacity",
    severity: Severity::Error,
    needs: &[Need::Model],
    title: "Real-time data needs a capacity",
    finds: "A refresh policy that gets the latest data through DirectQuery, when the workspace is \
        on shared capacity.",
    why: "Such a model cannot be published there. Incremental refresh without the real-time option \
        works on Pro.",
    fix: "Turn off the real-time option in the policy, or publish to Premium Per User or a \
        capacity.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/incremental-refresh-overview"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let capacity = cx.config.profile.capacity;
    if capacity.is_some_and(|known| known != Capacity::Shared) {
        return;
    }

    for (id, table) in cx.tables() {
        if let Some(policy) = &table.refresh_policy
            && policy.hybrid
        {
            let message = format!(
                "{} gets real-time data, so the model cannot be published to shared capacity.",
                cx.label(id)
            );
            let finding = out.add(id, message);
            if capacity.is_none() {
                finding.asks(Question::Capacity);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, incremental};

    #[test]
    fn only_a_hybrid_policy_on_shared_capacity_fails() {
        let plain = incremental(ORDERS, "true");
        let hybrid = plain.clone().edit_table("Sales", |table| {
            table.refresh_policy.as_mut().unwrap().hybrid = true
        });
        hybrid.assert_fires(&CHECK, Severity::Warning, "Sales");
        hybrid.clone().profile("capacity = 'shared'").assert_fires(
            &CHECK,
            Severity::Error,
            "Sales",
        );
        hybrid.profile("capacity = 'ppu'").assert_silent(&CHECK);
        plain.profile("capacity = 'shared'").assert_silent(&CHECK);
    }
}
