use crate::checks::{Check, Context, Findings, Severity};
use crate::config::{Audience, Licence, Question};
use crate::service::facts::Capacity;

pub(super) const CHECK: Check = Check {
    id: "audience-needs-licence",
    severity: Severity::Error,
    needs: &[],
    title: "The readers need a licence",
    finds: "Readers with a Free licence on a target smaller than F64 or P1, or readers without \
        Premium Per User on a workspace that has it.",
    why: "They are asked to upgrade instead of seeing the report.",
    fix: "License the readers, or move the workspace to F64 or larger.",
    sources: &[
        "https://learn.microsoft.com/fabric/enterprise/licenses",
        "https://learn.microsoft.com/fabric/enterprise/powerbi/service-premium-per-user-faq",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let profile = &cx.config.profile;
    if matches!(
        profile.audience,
        Some(Audience::OnlyMe | Audience::PublicWeb | Audience::Customers)
    ) {
        return;
    }
    let Some(licence) = out.answer(Question::AudienceLicence, profile.audience_licence) else {
        return;
    };
    if licence == Licence::Ppu {
        return;
    }
    let Some(capacity) = out.answer(Question::Capacity, profile.capacity) else {
        return;
    };

    if capacity == Capacity::Ppu {
        out.add_general(
            "Every reader of a Premium Per User workspace needs that licence, which these lack.",
        );
    } else if licence == Licence::Free {
        check_free_readers(out, capacity);
    }
}

fn check_free_readers(out: &mut Findings, capacity: Capacity) {
    match capacity.free_viewers() {
        Some(true) => {}
        Some(false) => {
            out.add_general(format!(
                "Readers with a Free licence cannot open a report on {capacity}."
            ));
        }
        None => out.not_checked(format!(
            "It is not established whether Free readers can open a report on {capacity}."
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn readers(licence: &str, capacity: &str) -> Fixture {
        Fixture::new().profile(&format!(
            "audience-licence = '{licence}'\ncapacity = '{capacity}'"
        ))
    }

    #[test]
    fn small_targets_need_licensed_readers() {
        readers("free", "F32").assert_fires(&CHECK, Severity::Error, "F32");
        readers("pro", "ppu").assert_fires(&CHECK, Severity::Error, "Premium Per User");
    }

    #[test]
    fn large_targets_and_embedding_do_not() {
        for file in [
            readers("free", "F64"),
            readers("free", "P1"),
            readers("pro", "shared"),
        ] {
            file.assert_silent(&CHECK);
        }
        readers("free", "A1").assert_not_checked(&CHECK, "not established");
        readers("free", "F2")
            .config("audience = 'customers'")
            .assert_silent(&CHECK);
    }
}
