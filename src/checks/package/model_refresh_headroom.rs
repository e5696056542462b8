use super::memory::{self, percent_of};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::text::bytes;

pub(super) const CHECK: Check = Check {
    id: "model-refresh-headroom",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Sizes],
    title: "Too little memory left to refresh",
    finds: "A model that takes over half of the memory limit, mostly in tables without incremental \
        refresh.",
    why: "A full refresh holds the old and the new copy at once, so it needs twice the size of the \
        model or more.",
    fix: "Add incremental refresh to the largest tables, or shrink the model.",
    sources: &[
        "https://learn.microsoft.com/fabric/enterprise/powerbi/service-premium-large-models",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };
    let Some(capacity) = memory::target(cx.config) else {
        return;
    };
    let profile = &cx.config.profile;
    if !profile.plans_refresh() {
        return;
    }

    // Above this range, `model-over-memory-limit` reports the model.
    let thresholds = &cx.config.thresholds;
    let limit = capacity.model_bytes();
    let floor = percent_of(limit, thresholds.refresh_headroom_percent);
    let ceiling = limit.saturating_sub(percent_of(limit, thresholds.memory_margin_percent));

    let size = memory::bytes_of(model, |_| true);
    let reloaded = memory::bytes_of(model, |table| table.refresh_policy.is_none());
    let is_tight = floor < size && size <= ceiling && reloaded > size / 2;
    if is_tight && out.answer(Question::Capacity, profile.capacity).is_some() {
        let message = format!(
            "{} takes about {} of the {} that {capacity} allows, so a full refresh may run out of \
             memory.",
            model.name,
            bytes(size),
            bytes(limit)
        );
        out.add(id, message);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::RefreshPolicy;

    fn on_f2(megabytes: u64) -> Fixture {
        memory::model_of(megabytes).profile("capacity = 'F2'")
    }

    #[test]
    fn over_half_of_the_limit_is_tight() {
        on_f2(2048).assert_fires(&CHECK, Severity::Warning, "2 GB of the 3 GB");
        on_f2(1500).assert_silent(&CHECK);
    }

    #[test]
    fn incremental_refresh_or_none_needs_no_second_copy() {
        let incremental = on_f2(2048).edit_table("Sales", |table| {
            table.refresh_policy = Some(RefreshPolicy::default())
        });
        incremental.assert_silent(&CHECK);
        on_f2(2048)
            .config("refreshes-per-day = 0")
            .assert_silent(&CHECK);
    }
}
