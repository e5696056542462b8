//! The result of `diff`.

use similar::algorithms::{Capture, Replace, myers};
use similar::{DiffOp, DiffTag};

use super::{GapEntry, SCHEMA_VERSION, document};
use crate::analysis::Analysis;
use crate::derive::{apply, string_enum};
use crate::diff::{Baseline, Change, ChangeKind, Detail, Shown};
use crate::model::{Kind, ObjectId};
use crate::publish::republish::{self, RepublishEntry};
use crate::text::count;

/// How the open files differ from the published version.
#[apply(document)]
pub struct DiffDocument {
    /// The version of this document's shape.
    pub schema_version: u32,
    /// What could not be read of either version, and so may hide more.
    pub gaps: Vec<GapEntry>,
    /// The answer as a sentence.
    pub headline: String,
    /// Sentences on what the answer rests on.
    pub notes: Vec<String>,
    /// By kind of object, and then by name.
    pub changes: Vec<ChangeEntry>,
    /// The visuals that work with the old version and not with the new, each once.
    pub breaks: Vec<ShownEntry>,
    /// What publishing over the old version replaces, keeps and resets.
    pub republish: Vec<RepublishEntry>,
}

#[apply(document)]
pub struct ChangeEntry {
    pub change: ChangeKind,
    pub kind: Kind,
    /// In the new version. A removed object has none.
    pub id: Option<ObjectId>,
    /// With its table or page.
    pub name: String,
    /// The file that declares it: in the new version, or in the old if it is removed. Null for a removed source.
    pub file: Option<String>,
    /// Only a renamed object has one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub old_name: Option<String>,
    /// Only an equal definition says that the old and the new are one object.
    pub inferred: bool,
    pub details: Vec<DetailEntry>,
    pub breaks: Vec<ShownEntry>,
    /// The visuals whose numbers it may alter.
    pub alters: Vec<ShownEntry>,
}

/// A property that differs.
#[apply(document)]
pub struct DetailEntry {
    pub property: String,
    /// Empty where it is not set.
    pub old: String,
    pub new: String,
    /// For DAX and M, the two compared line by line.
    pub lines: Vec<LineEntry>,
}

#[apply(document)]
pub struct LineEntry {
    pub side: LineSide,
    pub text: String,
}

/// Which version has a line.
#[apply(string_enum)]
#[allow(missing_docs)]
pub enum LineSide {
    Old,
    New,
    Both,
}

/// A visual, named as people know it.
#[apply(document)]
pub struct ShownEntry {
    /// The file that declares it.
    pub file: String,
    pub report: String,
    pub page: String,
    pub visual: String,
    /// The visual's internal name.
    pub name: String,
    /// The visual's id. Null if only the old version has its report.
    pub id: Option<ObjectId>,
}

impl Analysis {
    /// How the open files differ from [`crate::Options::baseline`]. None without one.
    pub fn diff(&self) -> Option<DiffDocument> {
        let baseline = self.baseline.as_ref()?;
        let (diff, new) = (&baseline.diff, self.context().version());
        let shown = |visual: Shown| self.shown_entry(baseline, visual);
        let changes = diff
            .changes
            .iter()
            .enumerate()
            .zip(diff.altered(baseline.version(), new));
        let changes = changes.map(|((position, change), altered)| ChangeEntry {
            change: change.change,
            kind: change.kind,
            id: change.new.map(|object| self.lineage.graph.id(object)),
            name: change.name.clone(),
            file: self.file_of_change(baseline, change),
            old_name: change.old_name.clone(),
            inferred: change.inferred,
            details: change.details.iter().map(detail_entry).collect(),
            breaks: diff
                .broken_by(position)
                .iter()
                .map(|broken| shown(broken.visual))
                .collect(),
            alters: altered.into_iter().map(shown).collect(),
        });
        let broken: std::collections::BTreeSet<_> =
            diff.breaks.iter().map(|broken| broken.visual).collect();
        let gaps = self.gap_entries();
        let scope = "Only the open reports were tested. Other reports and workbooks may read this model too.";
        Some(DiffDocument {
            schema_version: SCHEMA_VERSION,
            headline: headline(diff.changes.len(), broken.len(), gaps.len()),
            gaps,
            notes: self
                .pairing_notes()
                .chain((!diff.changes.is_empty()).then(|| scope.to_owned()))
                .collect(),
            changes: changes.collect(),
            breaks: broken.into_iter().map(shown).collect(),
            republish: republish::fates(baseline, new),
        })
    }

    fn file_of_change(&self, baseline: &Baseline, change: &Change) -> Option<String> {
        let file = match change.new {
            Some(object) => self.file_of(object),
            None => baseline.workspace.file_of(change.old?)?,
        };
        Some(file.to_owned())
    }

    fn shown_entry(&self, baseline: &Baseline, visual: Shown) -> ShownEntry {
        let (version, id) = visual.within(baseline.version(), self.context().version());
        let (ws, node) = (version.workspace, version.lineage.graph.node(id));
        ShownEntry {
            file: ws.file_of(id.into()).unwrap_or_default().to_owned(),
            report: ws[id.page.report].name.clone(),
            page: ws[id.page].display_name.clone(),
            visual: node.name.clone(),
            name: ws[id].name.clone(),
            id: matches!(visual, Shown::New(_)).then_some(node.id),
        }
    }
}

fn headline(changes: usize, broken: usize, gaps: usize) -> String {
    let answer = match (changes, broken) {
        (0, _) => "No changes".to_owned(),
        (_, 0) => format!(
            "{}, and no visual of the open reports breaks",
            count(changes, "change")
        ),
        _ => format!(
            "{}, and {} will break",
            count(changes, "change"),
            count(broken, "visual")
        ),
    };
    if gaps == 0 {
        format!("{answer}.")
    } else {
        format!("{answer}, but {} could not be read.", count(gaps, "part"))
    }
}

fn detail_entry(
    Detail {
        property,
        old,
        new,
        code,
        ..
    }: &Detail,
) -> DetailEntry {
    let lines = if *code {
        line_diff(old, new)
    } else {
        Vec::new()
    };
    DetailEntry {
        property: property.clone(),
        old: old.clone(),
        new: new.clone(),
        lines,
    }
}

/// Lines that differ only in indentation count as equal.
fn line_diff(old: &str, new: &str) -> Vec<LineEntry> {
    /// Comparing costs the product of the lengths at worst. Longer code is shown as replaced whole.
    const MOST_PAIRS: usize = 100_000_000;
    let [old, new] = [old, new].map(|code| {
        code.trim_matches(['\r', '\n'])
            .lines()
            .map(str::trim_end)
            .collect::<Vec<_>>()
    });
    let line = |side, text: &str| LineEntry {
        side,
        text: text.to_owned(),
    };
    if old.len().saturating_mul(new.len()) > MOST_PAIRS {
        return old
            .iter()
            .map(|text| line(LineSide::Old, text))
            .chain(new.iter().map(|text| line(LineSide::New, text)))
            .collect();
    }
    let [bare_old, bare_new] = [&old, &new].map(|lines| {
        lines
            .iter()
            .map(|text| text.trim_start())
            .collect::<Vec<_>>()
    });
    // Only this one algorithm is named, since the others would add half a megabyte to the WebAssembly.
    let mut found = Replace::new(Capture::new());
    let Ok(()) = myers::diff_deadline_raw(
        &mut found,
        &bare_old[..],
        0..old.len(),
        &bare_new[..],
        0..new.len(),
        None,
    );
    let mut lines = Vec::new();
    for (tag, in_old, in_new) in found
        .into_inner()
        .into_ops()
        .iter()
        .map(DiffOp::as_tag_tuple)
    {
        let side = if tag == DiffTag::Equal {
            LineSide::Both
        } else {
            LineSide::New
        };
        lines.extend(
            old[in_old]
                .iter()
                .filter(|_| side == LineSide::New)
                .map(|text| line(LineSide::Old, text)),
        );
        lines.extend(new[in_new].iter().map(|text| line(side, text)));
    }
    lines
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_diff_keeps_equal_lines_whatever_their_indentation() {
        let lines = line_diff("a\r\nb\r\nc", "  a\nx\nc\nd");
        let shown: Vec<_> = lines
            .iter()
            .map(|line| format!("{:?} {}", line.side, line.text))
            .collect();
        assert_eq!(shown, ["Both   a", "Old b", "New x", "Both c", "New d"]);
    }
}
