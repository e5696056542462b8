//! Runs the checks, and gives the verdict.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::finding::Skipped;
use super::suppress::{self, Suppressed};
use super::{Check, Context, Finding, Findings, Need, Severity};
use crate::derive::{apply, string_enum};
use crate::diff::Diff;
use crate::model::{Object, ObjectId};
use crate::text::fold;
use crate::workspace::PairingKind;

/// Whether the files can be published. It is the first of these that applies.
#[apply(string_enum)]
pub enum Verdict {
    /// There is an error.
    Blocked,
    /// Something could not be read, or a report lacks its model.
    Incomplete,
    /// There is a warning.
    Review,
    /// Nothing stands in the way.
    Ready,
}

#[derive(Default)]
pub(crate) struct Outcome {
    /// The gravest first, and then in the order of the checks.
    pub findings: Vec<Finding>,
    pub suppressed: Vec<Suppressed>,
    /// The positions in the configuration of the suppressions that match nothing.
    pub idle_suppressions: Vec<usize>,
    pub not_checked: Vec<(&'static Check, Skipped)>,
}

impl Outcome {
    pub fn verdict(&self, cx: &Context) -> Verdict {
        match self.findings.first().map(|finding| finding.severity) {
            Some(Severity::Error) => Verdict::Blocked,
            _ if cx.gaps().next().is_some() || cx.reports_without_model().next().is_some() => {
                Verdict::Incomplete
            }
            Some(Severity::Warning) => Verdict::Review,
            _ => Verdict::Ready,
        }
    }
}

pub(crate) fn run(cx: &Context, checks: impl Iterator<Item = &'static Check>) -> Outcome {
    let mut gaps: Vec<_> = cx.own_gaps().map(|gap| gap.scope).collect();
    gaps.sort();
    gaps.dedup();
    let chosen = |check: &Check| cx.config.checks.get(check.id).map(|level| level.severity());
    let checks: Vec<_> = checks.filter(|check| chosen(check) != Some(None)).collect();
    let results = checks.iter().map(|&check| {
        let mut out = Findings::new(check);
        match check.needs.iter().find_map(|need| need.lacking(cx)) {
            Some(reason) => out.not_checked(reason),
            None => (check.run)(cx, &mut out),
        }
        if let Some(reason) = check.needs.iter().find_map(|need| need.partial(cx, &gaps)) {
            out.not_checked(reason);
        }
        out
    });
    let mut outcome = Outcome::default();
    for (check, out) in checks.iter().copied().zip(results) {
        for mut finding in out.found {
            let mut seen = HashSet::default();
            finding.objects.retain(|object| seen.insert(*object));
            finding.severity = chosen(check).flatten().unwrap_or(finding.severity);
            if rests_on_a_guess(cx, &finding) {
                finding.at_most(Severity::Warning);
            }
            outcome.findings.push(finding);
        }
        outcome
            .not_checked
            .extend(out.skipped.map(|skipped| (check, skipped)));
    }
    outcome
        .findings
        .sort_by_key(|finding| Reverse(finding.severity));
    let prints = fingerprints(&outcome.findings, str::to_owned, |object| {
        cx.lineage.graph.id(object)
    });
    outcome
        .findings
        .iter_mut()
        .zip(prints)
        .for_each(|(finding, print)| finding.fingerprint = print);
    mark_new(cx, &mut outcome.findings);
    suppress::apply(cx, &mut outcome);
    outcome
}

/// Marks the findings that the baseline does not have, or has only with a lower severity.
fn mark_new(cx: &Context, findings: &mut [Finding]) {
    let Some(baseline) = cx.baseline else { return };
    let old = Context {
        workspace: &baseline.workspace,
        lineage: &baseline.lineage,
        baseline: None,
        scans: &baseline.scans,
        pipeline: cx.pipeline.published.as_deref().unwrap_or(cx.pipeline),
        ..*cx
    };
    let mut checks: Vec<_> = findings.iter().map(|finding| finding.check).collect();
    checks.sort_by_key(|check| check.id);
    checks.dedup_by_key(|check| check.id);
    let Outcome {
        findings: mut before,
        suppressed,
        ..
    } = run(&old, checks.into_iter());
    before.extend(suppressed.into_iter().map(|suppressed| suppressed.finding));
    let saved = baseline.workspace.saved();
    // A key may name a server or a path, which an anonymous snapshot has under another name.
    let by_key = saved.is_none_or(|saved| !saved.anonymous);
    let key = |key: &str| {
        if by_key {
            key.to_owned()
        } else {
            String::new()
        }
    };
    let prints = fingerprints(&before, key, |object| baseline.lineage.graph.id(object));
    // A snapshot remembers the findings that rest on values which it does not hold.
    let mut known: HashMap<_, _> = saved
        .into_iter()
        .flat_map(|saved| saved.findings.clone())
        .collect();
    known.extend(
        prints
            .into_iter()
            .zip(before.iter().map(|finding| finding.severity)),
    );
    // An object that is itself new has no old id, and none of its findings can match.
    let old_id = |object| {
        baseline
            .diff
            .old_of(object)
            .map_or(ObjectId::ROOT.with("new"), |old| {
                baseline.lineage.graph.id(old)
            })
    };
    // A key may start with the name of a table or a role, or only look as if it did, so both forms are tried.
    let former = former_names(&baseline.diff);
    let old_key = |now: &str| {
        let (name, rest) = now.split_at(now.find('[').unwrap_or(now.len()));
        key(&format!(
            "{}{rest}",
            former.get(name).map_or(name, String::as_str)
        ))
    };
    let prints = fingerprints(findings, key, old_id)
        .into_iter()
        .zip(fingerprints(findings, old_key, old_id));
    for ((print, old_print), finding) in prints.zip(findings) {
        let before = known.get(&print).max(known.get(&old_print));
        finding.new = Some(before.is_none_or(|severity| *severity < finding.severity));
    }
}

/// The old name of each renamed object by its new one, as written and in lower case.
fn former_names(diff: &Diff) -> HashMap<String, String> {
    let renamed = diff
        .changes
        .iter()
        .filter_map(|change| Some((&change.name, change.old_name.as_ref()?)));
    renamed
        .flat_map(|(new, old)| [(fold(new), fold(old)), (new.clone(), old.clone())])
        .collect()
}

fn rests_on_a_guess(cx: &Context, finding: &Finding) -> bool {
    let pairing = finding
        .subject()
        .and_then(Object::report)
        .and_then(|report| cx.workspace.pairing(report));
    finding.check.needs.contains(&Need::Model)
        && pairing.is_some_and(|pairing| pairing.kind == PairingKind::Guessed)
}

/// A hash of each finding's check, subject and key. Findings that share all three are numbered.
fn fingerprints(
    findings: &[Finding],
    key_of: impl Fn(&str) -> String,
    id_of: impl Fn(Object) -> ObjectId,
) -> Vec<ObjectId> {
    let mut repeats = HashMap::<ObjectId, u32>::default();
    let print = |finding: &Finding| {
        let print = finding
            .subject()
            .map_or(ObjectId::ROOT, &id_of)
            .with(finding.check.id)
            .with(&key_of(&finding.key));
        let repeat = repeats.entry(print).or_default();
        *repeat += 1;
        print.with(&repeat.to_string())
    };
    findings.iter().map(print).collect()
}
