use super::places;
use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::LinkKind;
use crate::service::facts::FACTS;

pub(super) const CHECK: Check = Check {
    id: "qna-visual-retiring",
    severity: Severity::Warning,
    needs: &[Need::Report],
    title: "Q&A is being retired",
    finds: "A Q&A visual, or a button that opens Q&A. It becomes an error once Q&A has ended.",
    why: "Microsoft is withdrawing Q&A, and these will stop working. The date has been moved once \
        already.",
    fix: "Turn the answer into an ordinary visual, and remove the Q&A visual or button.",
    sources: &["https://learn.microsoft.com/power-bi/natural-language/q-and-a-intro"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let end = &FACTS.qna_ended;
    let severity = if cx.today >= end.value {
        Severity::Error
    } else {
        Severity::Warning
    };
    let message = |places| {
        format!(
            "Q&A is behind {places}. From {} it no longer works (source: {}).",
            end.value.month_and_year(),
            end.edition
        )
    };

    for (report, _) in cx.reports() {
        let visuals = places::find(cx, report, |_, visual| {
            visual.visual_type == "qnaVisual"
                || visual.links.iter().any(|link| link.kind == LinkKind::Qna)
        });
        if let Some(finding) = places::report_on(cx, out, &visuals, message) {
            finding.severity(severity);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::Link;

    #[test]
    fn it_becomes_an_error_when_qna_has_ended() {
        let file = Fixture::new().visual("qnaVisual", &[]);
        file.clone()
            .today("2027-02-28")
            .assert_fires(&CHECK, Severity::Warning, "March 2027");
        file.today("2027-03-01")
            .assert_fires(&CHECK, Severity::Error, "\"V1\" on page \"Main\"");
    }

    #[test]
    fn a_button_counts_but_synonyms_do_not() {
        let file = Fixture::new()
            .visual("actionButton", &[])
            .edit_model(|model| model.cultures.push("en-US".into()));
        file.assert_silent(&CHECK);
        let opens_qna = file.edit_visual(|visual| {
            visual.links.push(Link {
                kind: LinkKind::Qna,
                target: None,
            })
        });
        opens_qna.assert_fires(&CHECK, Severity::Warning, "V1");
    }
}
