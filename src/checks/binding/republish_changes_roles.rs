use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::diff::{Change, ChangeKind};
use crate::model::{Kind, ModelId};
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "republish-changes-roles",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Baseline],
    title: "Roles changed",
    finds: "A role that is added, renamed or removed, or that loses a filter. It is an error if no \
        role is left and others read the report.",
    why: "Members are kept in the service, not in the file. Readers can lose their data, or gain \
        everyone's.",
    fix: "Review the members of each role right after publishing.",
    sources: &[
        "https://learn.microsoft.com/fabric/security/service-admin-row-level-security",
        "https://learn.microsoft.com/power-bi/connect-data/service-datasets-permissions",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some((id, model)) = cx.model() else {
        return;
    };
    let Some(baseline) = cx.overwritten() else {
        return;
    };
    let changes: Vec<_> = cx
        .changes(baseline)
        .map(|(_, change)| change)
        .filter(|change| change.kind == Kind::Role)
        .collect();

    if model.roles.is_empty() && !changes.is_empty() {
        report_no_roles_left(cx, out, id);
        return;
    }

    for change in changes {
        let sentences: Vec<_> = [effect_on_members(change), lost_filters(change)]
            .into_iter()
            .flatten()
            .collect();
        if !sentences.is_empty() {
            let subject = change.new.unwrap_or(id.into());
            out.add(subject, sentences.join(" ")).key(&change.name);
        }
    }
}

fn report_no_roles_left(cx: &Context, out: &mut Findings, model: ModelId) {
    let message = format!(
        "{} had roles and now has none, so every reader will see all of its data.",
        cx.label(model)
    );
    let finding = out.add(model, message);
    match cx.config.profile.has_audience() {
        Some(true) => finding.severity(Severity::Error),
        Some(false) => finding.severity(Severity::Warning),
        None => finding.asks(Question::Audience),
    };
}

fn effect_on_members(change: &Change) -> Option<String> {
    let name = &change.name;
    match (change.change, &change.old_name) {
        (ChangeKind::Added, _) => {
            Some(format!("The role {name} is new, so it has no members yet."))
        }
        (ChangeKind::Removed, _) => Some(format!(
            "The role {name} is gone. Its members see no data unless they are in another role."
        )),
        (_, Some(old)) => Some(format!(
            "The role {old} is now {name}. Check that it keeps its members."
        )),
        _ => None,
    }
}

fn lost_filters(change: &Change) -> Option<String> {
    let tables: Vec<_> = change
        .details
        .iter()
        .filter(|detail| detail.new.trim().is_empty())
        .filter_map(|detail| detail.property.strip_prefix("Row filter on "))
        .collect();
    if tables.is_empty() {
        return None;
    }
    Some(format!(
        "The role {} no longer filters {}.",
        change.name,
        list(tables, 5)
    ))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn open() -> Fixture {
        Fixture::new()
            .table("Store", &["Region"])
            .table("Staff", &["Region"])
    }

    fn north(role: &str) -> Fixture {
        open().role(role, "Store", r#"[Region] = "North""#)
    }

    #[test]
    fn a_renamed_role_or_a_lost_filter_warns() {
        north("Nord").baseline(north("North")).assert_fires(
            &CHECK,
            Severity::Warning,
            "Check that it keeps its members",
        );
        let wider = north("North").baseline(north("North").role("North", "Staff", "FALSE()"));
        wider.assert_fires(&CHECK, Severity::Warning, "no longer filters Staff");
    }

    #[test]
    fn losing_every_role_is_an_error_once_there_is_an_audience() {
        open()
            .baseline(north("North"))
            .assert_fires(&CHECK, Severity::Warning, "now has none");
        open()
            .baseline(north("North"))
            .profile(r#"audience = "colleagues""#)
            .assert_fires(&CHECK, Severity::Error, "now has none");
    }

    #[test]
    fn an_edited_or_added_filter_keeps_the_members() {
        let edited = open()
            .role("North", "Store", r#"[Region] = "N""#)
            .role("North", "Staff", "FALSE()");
        edited.baseline(north("North")).assert_silent(&CHECK);
    }
}
