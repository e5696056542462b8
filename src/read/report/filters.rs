//! Filter cards and slicer selections. Their values are hashed and never kept.

use super::digest;
use super::fields::{Fields, Scope, Site};
use crate::model::{Field, FieldKind, Filter, FilterKind, Place, ReferenceClass};
use crate::read::json::Json;

/// The cards of a report, page or visual.
pub(super) fn cards(list: Json, fields: &mut Fields) -> Vec<Filter> {
    let class = |filter: &Filter| match filter.kind {
        _ if filter.condition.is_some() => ReferenceClass::Live,
        FilterKind::Drillthrough => ReferenceClass::Format,
        _ => ReferenceClass::Dormant,
    };
    if list.is_object() {
        fields.add(list, Site::UNKNOWN);
    }
    list.items()
        .filter_map(|json| card(json, fields, class))
        .collect()
}

/// One card. `class` gives the class of its fields from its kind and condition.
pub(super) fn card(
    json: Json,
    fields: &mut Fields,
    class: impl Fn(&Filter) -> ReferenceClass,
) -> Option<Filter> {
    if !json.is_object() || !fields.reader.admits::<Filter>(0) {
        return None;
    }
    let (how, query) = (json.get("howCreated"), json.get("filter"));
    let mut filter = Filter {
        name: json.get("name").text().to_owned(),
        condition: condition(query),
        hidden: json.get("isHiddenInViewMode").is_true(),
        locked: json.get("isLockedInViewMode").is_true(),
        kind: match json.get("type").text() {
            _ if how.i64() == Some(5) || how.text() == "Drillthrough" => FilterKind::Drillthrough,
            "TopN" | "VisualTopN" => FilterKind::TopN,
            _ => FilterKind::Card,
        },
        ..Filter::default()
    };
    let is_binding = filter.kind == FilterKind::Drillthrough && filter.condition.is_none();
    let site = Site::new(
        class(&filter),
        if is_binding {
            Place::Drillthrough
        } else {
            Place::Filter
        },
    );
    if let Some(subject) = fields
        .add(json.get("expression").or(json.get("field")), site)
        .first()
    {
        let is_value = subject.field.kind == FieldKind::Measure || subject.aggregation.is_some();
        if is_value && filter.kind == FilterKind::Card {
            filter.kind = FilterKind::Measure;
        }
        filter.subject = Some(subject.field.clone());
    }
    filter.valued = add_condition(query, fields, site);
    fields.add_rest(json, &["expression", "field", "filter"]);
    Some(filter)
}

/// What a slicer has saved under the property `name`, if it has a condition.
pub(super) fn selection(
    name: &str,
    property: Json,
    fields: &mut Fields,
    class: ReferenceClass,
) -> Option<Filter> {
    let query = property.get("filter");
    let condition = condition(query).filter(|_| fields.reader.admits::<Filter>(0))?;
    let start = fields.found.len();
    let valued = add_condition(query, fields, Site::new(class, Place::Selection));
    Some(Filter {
        name: name.to_owned(),
        kind: FilterKind::Selection,
        subject: fields
            .found
            .get(start)
            .map(|reference| reference.field.clone()),
        condition: Some(condition),
        valued,
        ..Filter::default()
    })
}

fn condition(query: Json) -> Option<String> {
    query
        .get("Where")
        .first()
        .exists()
        .then(|| digest::text(digest::of(query)))
}

/// Adds the fields of a condition, and returns those that it compares with values.
fn add_condition(query: Json, fields: &mut Fields, site: Site) -> Vec<Field> {
    let scope = Scope::of(query, None);
    let mut valued = Vec::new();
    for clause in query.get("Where").items() {
        let found = fields.add_in(clause.get("Condition"), &scope, site);
        if holds_values(clause) {
            valued.extend(found.iter().map(|reference| reference.field.clone()));
        }
        fields.add_in(clause.get("Target"), &scope, site);
    }
    for (key, value) in query.members().filter(|(key, _)| *key != "Where") {
        fields.member(key, value, &scope, site);
    }
    let mut seen = foldhash::HashSet::default();
    valued.retain(|field| seen.insert(field.clone()));
    valued
}

/// A test for blanks or of a flag gives nothing away.
pub(super) fn holds_values(json: Json) -> bool {
    let mut literals = json.descendants().filter(|(key, _)| *key == "Literal");
    literals.any(|(_, literal)| {
        !matches!(
            literal.get("Value").text(),
            "" | "''" | "null" | "true" | "false"
        )
    })
}
