use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::model::PageRefresh;
use crate::service::facts::{Capacity, FACTS};

pub(super) const CHECK: Check = Check {
    id: "page-refresh-overridden",
    severity: Severity::Warning,
    needs: &[Need::Report],
    title: "Page will refresh less often than it is set to",
    finds: "A page whose automatic refresh is faster than the service allows, or uses change \
        detection on shared capacity.",
    why: "The service applies its own minimum without saying so. On a capacity, the admin sets \
        that minimum.",
    fix: "Lengthen the interval, or ask the capacity admin to allow a shorter one.",
    sources: &[
        "https://learn.microsoft.com/power-bi/create-reports/desktop-automatic-page-refresh",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let capacity = cx.config.profile.capacity;
    let is_shared = capacity.is_none_or(|known| known == Capacity::Shared);

    for (id, page) in cx.pages() {
        let Some(fault) = page.refresh.and_then(|refresh| fault(refresh, is_shared)) else {
            continue;
        };
        let finding = out.add(id, format!("Page {} {fault}.", cx.label(id)));
        if capacity.is_none() {
            finding.asks(Question::Capacity);
        } else if !is_shared {
            finding.at_most(Severity::Info);
        }
    }
}

/// Why the service will not follow a page's setting, as a predicate.
fn fault(refresh: PageRefresh, is_shared: bool) -> Option<String> {
    let (minutes, limit) = if is_shared {
        (
            FACTS.shared_page_refresh_minutes.value,
            "the minimum on shared capacity",
        )
    } else {
        (
            FACTS.capacity_page_refresh_minutes.value,
            "a capacity's default minimum",
        )
    };

    match refresh {
        PageRefresh::ChangeDetection if is_shared => {
            Some("uses change detection, which shared capacity does not offer".into())
        }
        PageRefresh::Every(seconds) if seconds < minutes * 60 => Some(format!(
            "is set to refresh more often than every {minutes} minutes, {limit}"
        )),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn the_minimum_depends_on_the_capacity() {
        let file = |refresh, capacity| {
            Fixture::new()
                .edit_page(|page| page.refresh = Some(refresh))
                .profile(capacity)
        };
        file(PageRefresh::Every(600), "capacity = 'shared'").assert_fires(
            &CHECK,
            Severity::Warning,
            "30 minutes",
        );
        file(PageRefresh::ChangeDetection, "").assert_fires(
            &CHECK,
            Severity::Warning,
            "change detection",
        );
        file(PageRefresh::Every(60), "capacity = 'F64'").assert_fires(
            &CHECK,
            Severity::Info,
            "5 minutes",
        );
        file(PageRefresh::Every(600), "capacity = 'F64'").assert_silent(&CHECK);
        file(PageRefresh::Every(1800), "capacity = 'shared'").assert_silent(&CHECK);
    }
}
