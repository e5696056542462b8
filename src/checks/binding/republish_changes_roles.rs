use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::config::Question;
use crate::diff::ChangeKind;
use crate::model::{Kind, Object};
use crate::text::list;

pub(super) const CHECK: Check = Check {
    id: "republish-changes-roles",
    severity: Severity::Warning,
    needs: &[Need::Model, Need::Baseline],
    title: "Roles changed",
    finds: "A role that is added, renamed or removed, or that loses a filter. It is an error if no role is left and others read the report.",
    why: "Members are kept in the service, not in the file. Readers can lose their data, or gain everyone's.",
    fix: "Review the members of each role right after publishing.",
    sources: &[
        "https://learn.microsoft.com/fabric/security/service-admin-row-level-security",
        "https://learn.microsoft.com/power-bi/connect-data/service-datasets-permissions",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let Some(baseline) = cx.overwritten() else {
        return;
    };
    let mut opened = Vec::new();
    for change in cx
        .changes(baseline)
        .map(|(_, change)| change)
        .filter(|change| change.kind == Kind::Role)
    {
        let name = &change.name;
        let model = change
            .old
            .and_then(Object::model)
            .and_then(|model| baseline.diff.new_of(model));
        if let Some(model) = model
            .and_then(Object::model)
            .filter(|model| cx.workspace[*model].roles.is_empty())
        {
            opened.push(model);
            continue;
        }
        let lost = change
            .details
            .iter()
            .filter(|detail| detail.new.trim().is_empty());
        let lost: Vec<_> = lost
            .filter_map(|detail| detail.property.strip_prefix("Row filter on "))
            .collect();
        let what = match (change.change, &change.old_name) {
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
        };
        let wider = (!lost.is_empty())
            .then(|| format!("The role {name} no longer filters {}.", list(lost, 5)));
        let sentences: Vec<_> = what.into_iter().chain(wider).collect();
        if let Some(subject) = change.new.or(model).filter(|_| !sentences.is_empty()) {
            out.add(subject, sentences.join(" ")).key(name);
        }
    }
    opened.sort();
    opened.dedup();
    for model in opened {
        let finding = out.add(
            model,
            format!(
                "{} had roles and now has none, so every reader will see all of its data.",
                cx.label(model)
            ),
        );
        match cx.config.profile.has_audience() {
            Some(others_read) => finding.severity(if others_read {
                Severity::Error
            } else {
                Severity::Warning
            }),
            None => finding.asks(Question::Audience),
        };
    }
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
