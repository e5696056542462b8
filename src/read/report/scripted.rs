//! Custom visuals that run R. Only their own package says so.

use foldhash::{HashMap, HashSet};

use crate::model::Report;

/// A package declares its capabilities before its code, which is nearly all of its size.
const HEAD_BYTES: u64 = 16 << 10;

/// Marks the visuals whose package maps its data to a script. `head` gives the first bytes of a
/// file, by its path from the report's folder.
pub(crate) fn mark_scripted(report: &mut Report, head: impl Fn(&str, u64) -> Option<Vec<u8>>) {
    let registered: HashSet<&str> = report
        .custom_visuals
        .iter()
        .map(|custom| custom.name.as_str())
        .collect();

    let runs_script = |name: &str| {
        let path = format!("CustomVisuals/{name}/resources/{name}.pbiviz.json");
        let package = head(&path, HEAD_BYTES).unwrap_or_default();
        memchr::memmem::find(&package, br#""scriptResult""#).is_some()
    };

    // Each package is read once, and only if some visual uses it.
    let mut answers: HashMap<&str, bool> = HashMap::default();
    for visual in report.pages.iter_mut().flat_map(|page| &mut page.visuals) {
        if let Some(name) = registered.get(visual.visual_type.as_str()) {
            visual.runs_script |= *answers.entry(name).or_insert_with(|| runs_script(name));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{CustomVisual, Page, Visual};

    #[test]
    fn only_a_package_with_a_script_mapping_is_marked() {
        let names = ["forecast", "gantt"];
        let visuals = names
            .map(|name| Visual {
                visual_type: name.into(),
                ..Visual::default()
            })
            .into();
        let custom_visuals = names
            .map(|name| CustomVisual {
                name: name.into(),
                ..CustomVisual::default()
            })
            .into();
        let mut report = Report {
            custom_visuals,
            pages: vec![Page {
                visuals,
                ..Page::default()
            }],
            ..Report::default()
        };
        mark_scripted(&mut report, |path, _| {
            let mapping = if path.contains("forecast") {
                "scriptResult"
            } else {
                "categorical"
            };
            Some(format!(r#"{{"capabilities": {{"dataViewMappings": [{{"{mapping}": {{"#).into())
        });
        assert_eq!(
            report.pages[0]
                .visuals
                .iter()
                .map(Visual::is_scripted)
                .collect::<Vec<_>>(),
            [true, false]
        );
    }
}
