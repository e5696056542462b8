use super::places;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Audience;
use crate::service::facts::FACTS;

pub(super) const CHECK: Check = Check {
    id: "script-visual-retiring",
    severity: Severity::Warning,
    needs: &[Need::Report],
    title: "R and Python visuals are being retired",
    finds: "A visual that is drawn by an R or Python script. It is an error when embedding for \
        customers.",
    why: "Such visuals are already blank when embedded for customers, and Microsoft is reported to \
        be ending them everywhere in the service. Scripts in Power Query are not affected.",
    fix: "Rebuild it with a built-in visual, or with a custom visual that needs no script.",
    sources: &[
        "https://learn.microsoft.com/power-bi/fundamentals/desktop-latest-update-archive",
        "https://learn.microsoft.com/power-bi/create-reports/script-visuals-overview",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let embeds = cx.config.profile.audience == Some(Audience::Customers);
    let (end, effect) = if embeds {
        (
            &FACTS.embedded_script_visuals_ended,
            "Embedded for customers, such visuals are blank",
        )
    } else {
        (
            &FACTS.script_visuals_ended,
            "Such visuals are expected not to work",
        )
    };
    let message = |places| {
        format!(
            "R or Python draws {places}. {effect} from {} (source: {}).",
            end.value.month_and_year(),
            end.edition
        )
    };

    // The date for everyone else is second-hand, so it never makes an error.
    let severity = if embeds && cx.today >= end.value {
        Severity::Error
    } else {
        Severity::Warning
    };

    for (report, _) in cx.reports() {
        let visuals = places::find(cx, report, |_, visual| visual.is_scripted());
        if let Some(finding) = places::report_on(cx, out, &visuals, message) {
            finding.severity(severity);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    #[test]
    fn only_embedding_makes_it_an_error() {
        let file = Fixture::new()
            .visual("pythonVisual", &[])
            .today("2028-01-01");
        file.assert_fires(&CHECK, Severity::Warning, "June 2027");
        file.profile("audience = 'customers'")
            .assert_fires(&CHECK, Severity::Error, "May 2026");
    }

    #[test]
    fn a_script_in_a_query_is_not_affected() {
        Fixture::new()
            .query("Sales", r#"Python.Execute("x = 1")"#)
            .visual("card", &[])
            .assert_silent(&CHECK);
    }
}
