use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::publish::republish::mode_changes;

pub(super) const CHECK: Check = Check {
    id: "republish-mode-change",
    severity: Severity::Error,
    needs: &[Need::Baseline],
    title: "Connection mode changed",
    finds: "A published Import model that is now DirectQuery or live, or a live report that now \
        has a model of its own or points at another one. Import to composite is a warning, because \
        Microsoft does not say what happens.",
    why: "The service refuses to overwrite an item whose kind of connection has changed.",
    fix: "Publish under a new name, and move readers to it.",
    sources: &["https://learn.microsoft.com/power-bi/create-reports/desktop-upload-desktop-files"],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some(baseline) = cx.overwritten() else {
        return;
    };
    for change in mode_changes(baseline, cx.version(), cx.unit) {
        let (verb, severity) = if change.documented {
            ("will", Severity::Error)
        } else {
            ("may", Severity::Warning)
        };
        let message = format!(
            "{} {}. The service {verb} refuse to overwrite the published version.",
            cx.label(change.object),
            change.how
        );
        out.add(change.object, message).severity(severity);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;
    use crate::model::{Connection, LiveConnection, StorageMode};

    fn import() -> Fixture {
        Fixture::new().table("Sales", &["Qty"])
    }

    fn live(model_id: &str) -> Fixture {
        let live = LiveConnection {
            service: true,
            model_id: model_id.into(),
            ..LiveConnection::default()
        };
        Fixture::new()
            .edit(|contents| contents.models.clear())
            .edit_report(|report| report.connection = Connection::Live(live))
    }

    #[test]
    fn import_cannot_become_direct_query_or_live() {
        import()
            .mode("Sales", StorageMode::DirectQuery)
            .baseline(import())
            .assert_fires(&CHECK, Severity::Error, "now DirectQuery");
        live("a")
            .baseline(import())
            .assert_fires(&CHECK, Severity::Error, "now a live connection");
    }

    #[test]
    fn import_to_composite_is_only_a_warning() {
        import()
            .mode("Stock", StorageMode::DirectQuery)
            .baseline(import())
            .assert_fires(&CHECK, Severity::Warning, "may refuse");
    }

    #[test]
    fn a_live_report_must_keep_its_model() {
        live("b")
            .baseline(live("a"))
            .assert_fires(&CHECK, Severity::Error, "another model");
        live("A").baseline(live("a")).assert_silent(&CHECK);
    }

    #[test]
    fn direct_query_may_become_import() {
        import()
            .baseline(import().mode("Sales", StorageMode::DirectQuery))
            .assert_silent(&CHECK);
    }
}
