use super::memory::percent_of;
use crate::checks::{Check, Context, Findings, Severity};
use crate::config::Question;
use crate::model::{InputFormat, InputId};
use crate::service::facts::{Capacity, FACTS, GB};
use crate::text::bytes;

pub(super) const CHECK: Check = Check {
    id: "file-over-upload-limit",
    severity: Severity::Error,
    needs: &[],
    title: "File too large to publish",
    finds: "A PBIX file that is larger than the target accepts, or close to it. Shared capacity \
        has a lower limit than the others.",
    why: "The service refuses the upload, and a file near the limit will pass it as its data \
        grows.",
    fix: "Remove unused columns and old rows, or use incremental refresh so that the file holds \
        only a sample.",
    sources: &[
        "https://learn.microsoft.com/power-bi/admin/service-admin-manage-your-data-storage-in-power-bi",
        "https://learn.microsoft.com/fabric/enterprise/powerbi/service-premium-large-models",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for (id, input) in cx.inputs() {
        if input.format == InputFormat::Pbix
            && let Some(size) = input.bytes
        {
            check_size(cx, out, id, size);
        }
    }
}

fn check_size(cx: &Context, out: &mut Findings, id: InputId, size: u64) {
    let start = format!("{} is {}", cx.workspace[id].name, bytes(size));
    let highest_limit = FACTS.upload_gb.value * GB;
    if size > highest_limit {
        let message = format!(
            "{start}. No capacity accepts over {}.",
            bytes(highest_limit)
        );
        out.add_for_input(id, message);
        return;
    }

    let capacity = cx.config.profile.capacity.unwrap_or(Capacity::Shared);
    let limit = capacity.upload_bytes();
    let (relation, severity) = if size > limit {
        ("over", Severity::Error)
    } else if size >= percent_of(limit, cx.config.thresholds.upload_warning_percent) {
        ("close to", Severity::Warning)
    } else {
        return;
    };

    let message = format!(
        "{start}, {relation} the upload limit of {} on {capacity}.",
        bytes(limit)
    );
    let finding = out.add_for_input(id, message).severity(severity);
    if cx.config.profile.capacity.is_none() {
        finding.asks(Question::Capacity);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn file(format: InputFormat, size: u64) -> Fixture {
        Fixture::new().edit(|contents| {
            contents.inputs[0].format = format;
            contents.inputs[0].bytes = Some(size);
        })
    }

    #[test]
    fn an_error_needs_the_capacity_unless_none_would_do() {
        let large = file(InputFormat::Pbix, GB + 1);
        large.assert_fires(&CHECK, Severity::Warning, "over the upload limit of 1 GB");
        large.profile("capacity = 'shared'").assert_fires(
            &CHECK,
            Severity::Error,
            "shared capacity",
        );
        file(InputFormat::Pbix, 11 * GB).assert_fires(&CHECK, Severity::Error, "No capacity");
    }

    #[test]
    fn a_file_at_the_limit_is_only_close() {
        file(InputFormat::Pbix, GB)
            .profile("capacity = 'shared'")
            .assert_fires(&CHECK, Severity::Warning, "close to");
    }

    #[test]
    fn a_larger_capacity_or_a_template_is_fine() {
        file(InputFormat::Pbix, 2 * GB)
            .profile("capacity = 'F64'")
            .assert_silent(&CHECK);
        file(InputFormat::Pbit, 2 * GB).assert_silent(&CHECK);
    }
}
