//! What a visual's type says about it, and what people call it.

use std::fmt;

use super::{Field, FieldKind, Place, Reference, ReferenceClass, Visual};
use crate::text::{list, qualified};

/// The visuals that come with Power BI, by type.
const BUILT_IN: &[(&str, &str)] = &[
    ("actionButton", "Button"),
    ("advancedSlicerVisual", "Button slicer"),
    ("aiNarratives", "Narrative"),
    ("areaChart", "Area chart"),
    ("azureMap", "Azure map"),
    ("barChart", "Bar chart"),
    ("basicShape", "Shape"),
    ("bookmarkNavigator", "Bookmark navigator"),
    ("card", "Card"),
    ("cardVisual", "Card"),
    ("clusteredBarChart", "Bar chart"),
    ("clusteredColumnChart", "Column chart"),
    ("columnChart", "Column chart"),
    ("decompositionTreeVisual", "Decomposition tree"),
    ("donutChart", "Donut chart"),
    ("esriVisual", "ArcGIS map"),
    ("filledMap", "Filled map"),
    ("funnel", "Funnel"),
    ("gauge", "Gauge"),
    ("hundredPercentStackedAreaChart", "100% area chart"),
    ("hundredPercentStackedBarChart", "100% bar chart"),
    ("hundredPercentStackedColumnChart", "100% column chart"),
    ("image", "Image"),
    ("keyDriversVisual", "Key influencers"),
    ("kpi", "KPI"),
    ("lineChart", "Line chart"),
    ("lineClusteredColumnComboChart", "Line and column chart"),
    ("lineStackedColumnComboChart", "Line and column chart"),
    ("listSlicer", "List slicer"),
    ("map", "Map"),
    ("matrix", "Matrix"),
    ("multiRowCard", "Multi-row card"),
    ("pageNavigator", "Page navigator"),
    ("pieChart", "Pie chart"),
    ("pivotTable", "Matrix"),
    ("pythonVisual", "Python visual"),
    ("qnaVisual", "Q&A visual"),
    ("rdlVisual", "Paginated report"),
    ("ribbonChart", "Ribbon chart"),
    ("scatterChart", "Scatter chart"),
    ("scorecard", "Scorecard"),
    ("scriptVisual", "R visual"),
    ("shape", "Shape"),
    ("shapeMap", "Shape map"),
    ("slicer", "Slicer"),
    ("stackedAreaChart", "Area chart"),
    ("table", "Table"),
    ("tableEx", "Table"),
    ("textSlicer", "Text slicer"),
    ("textbox", "Text box"),
    ("treemap", "Treemap"),
    ("waterfallChart", "Waterfall chart"),
];

/// The field wells that group a visual's values.
const GROUPING_WELLS: &[&str] = &[
    "axis",
    "category",
    "columns",
    "details",
    "explainby",
    "group",
    "legend",
    "rows",
    "series",
    "trendline",
];

/// A visual type as people call it: "Bar chart" for `clusteredBarChart`.
pub(crate) fn visual_type_name(visual_type: &str) -> String {
    match BUILT_IN.binary_search_by_key(&visual_type, |(known, _)| known) {
        Ok(index) => BUILT_IN[index].1.to_owned(),
        Err(_) => custom_name(visual_type).unwrap_or_else(|| "Custom visual".to_owned()),
    }
}

/// A custom visual's type is mostly its name followed by a GUID or a time stamp.
fn custom_name(visual_type: &str) -> Option<String> {
    let id = visual_type
        .strip_prefix("PBI_CV_")
        .unwrap_or(visual_type)
        .trim_end_matches("_OrgStore");
    let stem = id.trim_end_matches(|c: char| c.is_ascii_digit() || matches!(c, 'A'..='F' | '_'));
    let stem = if id.len() - stem.len() >= 8 { stem } else { id };
    let mut name = String::new();
    let mut after_lower = false;
    for c in stem.chars() {
        match c {
            _ if name.is_empty() => name.extend(c.to_uppercase()),
            '_' => name.push(' '),
            _ if after_lower && c.is_uppercase() => name.extend([' ', c]),
            _ => name.push(c),
        }
        after_lower = c.is_lowercase();
    }
    (!name.is_empty()).then_some(name)
}

impl Visual {
    /// What people call it: its title, else its type and fields.
    pub fn caption(&self) -> String {
        if !self.title.is_empty() {
            return self.title.clone();
        }
        let names = |grouping: bool| {
            let wells = self
                .wells()
                .filter(|well| !well.detail.eq_ignore_ascii_case("tooltips"));
            let mut names: Vec<&str> = wells
                .filter(|well| well.groups_values() == grouping)
                .map(|well| well.field.short_name())
                .collect();
            names.dedup();
            list(names, 2)
        };
        let kind = self.type_name();
        match (names(false), names(true)) {
            (values, groups) if values.is_empty() && groups.is_empty() => kind,
            (values, groups) if values.is_empty() || groups.is_empty() => {
                format!("{kind}: {values}{groups}")
            }
            (values, groups) => format!("{kind}: {values} by {groups}"),
        }
    }

    /// Its type as people call it.
    pub fn type_name(&self) -> String {
        if self.visual_type.is_empty() {
            "Visual".to_owned()
        } else {
            visual_type_name(&self.visual_type)
        }
    }

    /// The fields in its field wells.
    pub fn wells(&self) -> impl Iterator<Item = &Reference> {
        self.references
            .iter()
            .filter(|found| found.place == Place::Well && found.class == ReferenceClass::Live)
    }

    /// Whether it queries the model to draw itself. Slicers do; text, shapes and buttons do not.
    pub fn runs_query(&self) -> bool {
        self.wells().next().is_some()
    }

    /// Whether R or Python draws it.
    pub fn is_scripted(&self) -> bool {
        self.runs_script || matches!(&*self.visual_type, "scriptVisual" | "pythonVisual")
    }

    pub fn is_slicer(&self) -> bool {
        self.visual_type
            .as_bytes()
            .windows(6)
            .any(|word| word.eq_ignore_ascii_case(b"slicer"))
    }
}

impl Reference {
    fn groups_values(&self) -> bool {
        self.field.kind != FieldKind::Measure
            && self.aggregation.is_none()
            && GROUPING_WELLS
                .iter()
                .any(|well| self.detail.eq_ignore_ascii_case(well))
    }
}

impl Field {
    /// `Table[Field]`, without the level or the part of a date.
    pub fn whole_name(&self) -> String {
        match &self.variation {
            _ if self.kind == FieldKind::Table => self.table.clone(),
            Some(variation) => qualified(&self.table, &variation.column),
            None => qualified(&self.table, &self.name),
        }
    }

    /// What a field well shows for it. The levels of an auto date hierarchy go by their date column.
    pub fn short_name(&self) -> &str {
        match (&self.variation, &self.level) {
            (Some(variation), _) => &variation.column,
            (None, Some(level)) => level,
            (None, None) if self.kind == FieldKind::Table => &self.table,
            (None, None) => &self.name,
        }
    }
}

/// `Table[Field]`, followed by `.[Level]` for a level or a part of a date.
impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.whole_name())?;
        let part = self
            .level
            .as_ref()
            .or(self.variation.as_ref().map(|_| &self.name));
        part.map_or(Ok(()), |part| f.write_str(&qualified(".", part)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn well(well: &str, kind: FieldKind, name: &str) -> Reference {
        let field = Field {
            kind,
            name: name.into(),
            ..Field::default()
        };
        Reference {
            field,
            class: ReferenceClass::Live,
            place: Place::Well,
            detail: well.into(),
            ..Reference::default()
        }
    }

    #[test]
    fn a_visual_without_a_title_goes_by_type_and_fields() {
        let mut visual = Visual {
            visual_type: "clusteredBarChart".into(),
            ..Visual::default()
        };
        assert_eq!(visual.caption(), "Bar chart");
        visual.references = vec![
            well("Category", FieldKind::Column, "Region"),
            well("Tooltips", FieldKind::Measure, "Units"),
            well("Y", FieldKind::Measure, "Revenue"),
        ];
        assert_eq!(visual.caption(), "Bar chart: Revenue by Region");
        visual.title = "Takings".into();
        assert_eq!(visual.caption(), "Takings");
    }

    #[test]
    fn a_custom_visual_goes_by_the_name_in_its_type() {
        assert_eq!(visual_type_name("WordCloud1447959067750"), "Word Cloud");
        assert_eq!(
            visual_type_name("sparkle0123456789ABCDEF0123456789ABCDEF"),
            "Sparkle"
        );
        assert_eq!(
            visual_type_name("PBI_CV_0123ABCD_0123_4567_89AB_0123456789AB"),
            "Custom visual"
        );
    }

    #[test]
    fn the_built_in_types_are_sorted_for_the_search() {
        assert!(BUILT_IN.is_sorted_by_key(|(visual_type, _)| visual_type));
    }
}
