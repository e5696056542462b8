use crate::checks::{Check, Context, Findings, Severity};
use crate::config::Publisher;
use crate::model::InputFormat;

pub(super) const CHECK: Check = Check {
    id: "label-encrypts-file",
    severity: Severity::Warning,
    needs: &[],
    title: "File encrypted by its label",
    finds: "A file that a sensitivity label has encrypted.",
    why: "Nothing inside it can be checked. A guest or a service principal cannot publish it \
        either.",
    fix: "If your policy allows it, save a copy with a label that does not encrypt, and check \
        that.",
    sources: &[
        "https://learn.microsoft.com/fabric/enterprise/powerbi/service-security-sensitivity-label-overview",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let refused_publisher = match cx.config.profile.publisher {
        Some(Publisher::Guest) => Some("a guest"),
        Some(Publisher::ServicePrincipal) => Some("a service principal"),
        Some(Publisher::Employee) | None => None,
    };

    let encrypted = cx
        .inputs()
        .filter(|(_, input)| input.format == InputFormat::Encrypted);
    for (id, input) in encrypted {
        let label = match &input.label {
            Some(name) => format!("the label \"{name}\""),
            None => "a sensitivity label".to_owned(),
        };
        let start = format!(
            "{} is encrypted by {label}, so nothing inside it was checked",
            input.name
        );

        if let Some(publisher) = refused_publisher {
            let message = format!("{start} and {publisher} cannot publish it.");
            out.add_for_input(id, message).severity(Severity::Error);
        } else {
            out.add_for_input(id, format!("{start}."));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn labelled(format: InputFormat) -> Fixture {
        Fixture::new().edit(|contents| {
            contents.inputs[0].format = format;
            contents.inputs[0].label = Some("Secret".into());
        })
    }

    #[test]
    fn a_guest_cannot_publish_it() {
        labelled(InputFormat::Encrypted).assert_fires(
            &CHECK,
            Severity::Warning,
            "the label \"Secret\"",
        );
        labelled(InputFormat::Encrypted)
            .profile("publisher = 'guest'")
            .assert_fires(&CHECK, Severity::Error, "a guest");
    }

    #[test]
    fn most_labels_do_not_encrypt() {
        labelled(InputFormat::Pbix).assert_silent(&CHECK);
    }
}
