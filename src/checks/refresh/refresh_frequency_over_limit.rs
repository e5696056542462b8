use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::service::facts::Capacity;

pub(super) const CHECK: Check = Check {
    id: "refresh-frequency-over-limit",
    severity: Severity::Error,
    needs: &[Need::Model],
    title: "More refreshes than the capacity allows",
    finds: "A profile that wants more scheduled refreshes a day than its capacity gives.",
    why: "The schedule cannot be saved, so the data will be older than its readers expect.",
    fix: "Refresh less often, move to a capacity, or use DirectQuery for the tables that must be \
        current.",
    sources: &["https://learn.microsoft.com/power-bi/connect-data/refresh-scheduled-refresh"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };
    let profile = &cx.config.profile;
    let Some(wanted) = out.answer(Question::RefreshesPerDay, profile.refreshes_per_day) else {
        return;
    };

    let capacity = profile.capacity.unwrap_or(Capacity::Shared);
    let limit = capacity.refreshes_per_day();
    let imports = model
        .tables
        .iter()
        .any(|table| table.is_cached() && !table.is_calculated());
    if u64::from(wanted) <= limit || !imports {
        return;
    }

    let start = format!("{} is to refresh {wanted} times a day, but", cx.label(id));
    if capacity == Capacity::Shared {
        let finding = out.add(id, format!("{start} shared capacity allows {limit}."));
        if profile.capacity.is_none() {
            finding.asks(Question::Capacity);
        }
    } else {
        let message =
            format!("{start} a schedule allows {limit}. More must be started through the API.");
        out.add(id, message).at_most(Severity::Warning);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::checks::refresh::testing::{ORDERS, loading};
    use crate::model::StorageMode;

    #[test]
    fn the_limit_depends_on_the_capacity() {
        let file = |answers| loading(ORDERS).profile(answers);
        file("capacity = 'shared'\nrefreshes-per-day = 9").assert_fires(
            &CHECK,
            Severity::Error,
            "allows 8",
        );
        file("refreshes-per-day = 9").assert_fires(&CHECK, Severity::Warning, "allows 8");
        file("capacity = 'F64'\nrefreshes-per-day = 49").assert_fires(
            &CHECK,
            Severity::Warning,
            "API",
        );
        file("capacity = 'shared'\nrefreshes-per-day = 8").assert_silent(&CHECK);
        file("refreshes-per-day = 99")
            .mode("Sales", StorageMode::DirectQuery)
            .assert_silent(&CHECK);
    }
}
