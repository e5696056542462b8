//! Hashes by which a finding is known again in another run.

use foldhash::HashMap;

use super::{Finding, WorkspaceContext};
use crate::lineage::portable_id;
use crate::model::{Object, ObjectId};

/// Sets both fingerprints of each finding.
pub(super) fn assign(cx: &WorkspaceContext, findings: &mut [Finding]) {
    let graph = &cx.lineage.graph;
    let mut in_workspace = Fingerprints::default();
    let mut in_owner = Fingerprints::default();

    for finding in findings {
        let subject = finding.subject();
        let id = subject.map(|subject| graph.id(subject));
        finding.fingerprint = in_workspace.next(None, id, finding.check.id, &finding.key);

        // The last step keeps it apart from every fingerprint, so that `finding = "…"` can take either.
        let id = subject.map(|subject| portable_id(cx.workspace, graph, subject));
        finding.portable_fingerprint = in_owner
            .next(finding.owner, id, finding.check.id, &finding.key)
            .with("portable");
    }
}

/// Hashes findings by subject, check and key. Those of one owner that share all three are numbered.
#[derive(Default)]
pub(super) struct Fingerprints {
    repeats: HashMap<(Option<Object>, ObjectId), u32>,
}

impl Fingerprints {
    pub fn next(
        &mut self,
        owner: Option<Object>,
        subject: Option<ObjectId>,
        check: &str,
        key: &str,
    ) -> ObjectId {
        let hash = subject.unwrap_or(ObjectId::ROOT).with(check).with(key);
        let repeat = self.repeats.entry((owner, hash)).or_default();
        *repeat += 1;
        hash.with(&repeat.to_string())
    }
}
