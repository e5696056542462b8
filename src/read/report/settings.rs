//! What belongs to the report as a whole.

use super::reader::{Part, Reader};
use crate::model::{CustomVisual, CustomVisualSource, DataExport, Expression, ReportMeasure};
use crate::read::json::Json;

pub(super) fn export(settings: Json) -> DataExport {
    let mode = settings.get("exportDataMode");
    match (mode.i64(), mode.text()) {
        (Some(0), _) | (_, "AllowSummarizedAndUnderlying") => DataExport::Underlying,
        (Some(2), _) | (_, "None") => DataExport::None,
        _ => DataExport::Summarized,
    }
}

pub(super) fn drills_to_other_reports(settings: Json) -> bool {
    settings.get("useCrossReportDrillthrough").is_true()
}

pub(super) fn theme(themes: Json<'_>) -> Option<&str> {
    themes
        .get("customTheme")
        .or(themes.get("baseTheme"))
        .get("name")
        .str()
}

/// In name order, each once.
pub(super) fn custom_visuals(report: Json) -> Vec<CustomVisual> {
    let listed = |key, source| {
        report
            .get(key)
            .items()
            .map(move |item| (item.get("name").or(item).text(), source))
    };
    let packaged = report
        .get("resourcePackages")
        .items()
        .filter_map(|package| {
            let package = package.get("resourcePackage").or(package);
            let source = match (package.get("type").i64(), package.get("type").text()) {
                (Some(0), _) | (_, "CustomVisual") => CustomVisualSource::File,
                (Some(3), _) | (_, "OrganizationalStoreCustomVisual") => {
                    CustomVisualSource::Organization
                }
                _ => return None,
            };
            Some((package.get("name").text(), source))
        });
    let mut found: Vec<_> = listed(
        "organizationCustomVisuals",
        CustomVisualSource::Organization,
    )
    .chain(listed("publicCustomVisuals", CustomVisualSource::AppSource))
    .chain(packaged)
    .filter(|(name, _)| !name.is_empty())
    .collect();
    found.sort_by_key(|(name, _)| *name);
    found.dedup_by_key(|(name, _)| *name);
    found
        .into_iter()
        .map(|(name, source)| CustomVisual {
            name: name.to_owned(),
            source,
        })
        .collect()
}

/// The measures of one model extension. `line_of` gives the JSON whose line stands for a value's.
pub(super) fn measures<'d>(
    extension: Json<'d>,
    part: &Part,
    line_of: impl Fn(Json<'d>) -> Json<'d>,
    reader: &Reader,
) -> Vec<ReportMeasure> {
    let mut measures = Vec::new();
    for entity in extension.get("entities").items() {
        let table = entity.get("name").text();
        for json in entity
            .get("measures")
            .items()
            .take_while(|_| reader.admits::<ReportMeasure>(table.len()))
        {
            let expression = json.get("expression");
            measures.push(ReportMeasure {
                table: table.to_owned(),
                name: json.get("name").text().to_owned(),
                expression: Expression {
                    origin: part.origin(line_of(expression)),
                    ..expression.text().into()
                },
                hidden: json.get("hidden").is_true(),
                origin: part.origin(line_of(json)),
            });
        }
    }
    measures
}
