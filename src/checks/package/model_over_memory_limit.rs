use super::memory::{self, percent_of};
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::text::bytes;

pub(super) const CHECK: Check = Check {
    id: "model-over-memory-limit",
    severity: Severity::Error,
    needs: &[Need::Model, Need::Sizes],
    title: "Model too large for the capacity",
    finds: "A model whose cached tables take more memory than the target capacity allows one \
        model, or nearly as much.",
    why: "The service cannot load a model that does not fit, so no report on it opens.",
    fix: "Shrink or remove the largest columns, or publish to a larger capacity.",
    sources: &[
        "https://learn.microsoft.com/fabric/enterprise/powerbi/service-premium-what-is",
        "https://learn.microsoft.com/fabric/enterprise/powerbi/service-premium-per-user-faq",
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

    let size = memory::bytes_of(model, |_| true);
    let limit = capacity.model_bytes();
    let margin = percent_of(limit, cx.config.thresholds.memory_margin_percent);
    if size <= limit.saturating_sub(margin) {
        return;
    }

    let message = format!(
        "{} takes about {} in memory, and {capacity} allows {}.",
        model.name,
        bytes(size),
        bytes(limit)
    );
    let finding = out.add(id, message);

    // The size is an estimate, so within the margin it may still fit.
    if size <= limit.saturating_add(margin) {
        finding.severity(Severity::Warning);
    }
    if cx.config.profile.capacity.is_none() {
        finding.asks(Question::Capacity);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::StorageMode;

    fn on_f2(megabytes: u64) -> Fixture {
        memory::model_of(megabytes).profile("capacity = 'F2'")
    }

    #[test]
    fn only_a_clear_excess_is_an_error() {
        on_f2(4096).assert_fires(
            &CHECK,
            Severity::Error,
            "about 4 GB in memory, and F2 allows 3 GB",
        );
        on_f2(3100).assert_fires(&CHECK, Severity::Warning, "F2");
        memory::model_of(4096).assert_fires(&CHECK, Severity::Warning, "F2");
    }

    #[test]
    fn a_model_that_fits_or_is_not_cached_is_fine() {
        on_f2(2000).assert_silent(&CHECK);
        on_f2(4096)
            .mode("Sales", StorageMode::DirectQuery)
            .assert_silent(&CHECK);
    }
}
