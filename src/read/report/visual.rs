//! One visual, from the parts that each format's reader hands over.

use foldhash::HashSet;

use super::fields::{Fields, Scope, Site};
use super::formatting::{self, Columns, Object, Property};
use super::{digest, filters, links};
use crate::model::{Field, Place, ReferenceClass, Visual};
use crate::read::json::Json;

/// Types whose title is off until someone switches it on. The others start with one made from their fields.
const UNTITLED: &[&str] = &[
    "card",
    "cardVisual",
    "matrix",
    "multiRowCard",
    "pivotTable",
    "slicer",
    "table",
    "tableEx",
];

/// The members of a body that some rule reads.
const READ: &[&str] = &[
    "objects",
    "vcObjects",
    "visualContainerObjects",
    "prototypeQuery",
    "queryFieldParametersByRole",
    "query",
];

/// `singleVisual` in the legacy format, `visual` in PBIR.
#[derive(Clone, Copy)]
pub(super) struct Body<'d>(pub Json<'d>);

impl<'d> Body<'d> {
    pub fn visual_type(self) -> &'d str {
        self.0.get("visualType").text()
    }

    pub fn object(self, name: &str) -> Object<'d> {
        Object(self.0.get("objects").get(name))
    }

    /// An object of the frame around the visual. Old files keep it on the body itself.
    pub fn container(self, name: &str) -> Object<'d> {
        Object(self.container_objects().get(name).or(self.0.get(name)))
    }

    fn container_objects(self) -> Json<'d> {
        self.0
            .get("vcObjects")
            .or(self.0.get("visualContainerObjects"))
    }

    /// A Q&A visual with no question keeps the fields of an earlier one.
    fn is_blank_question(self) -> bool {
        self.visual_type() == "qnaVisual"
            && !self
                .object("hiddenProperties")
                .get("savedUtterance")
                .has_text()
    }
}

/// What a visual asks of the model, in terms that both formats can give.
#[derive(Default)]
pub(super) struct Query<'d> {
    pub scope: Scope<'d>,
    pub projections: Vec<Projection<'d>>,
    /// Each field parameter, with its well.
    pub parameters: Vec<(&'d str, Json<'d>)>,
    pub sorts: Vec<Json<'d>>,
    /// Conditions and subqueries.
    pub clauses: Vec<Json<'d>>,
    pub shows_items_with_no_data: bool,
}

pub(super) struct Projection<'d> {
    pub well: &'d str,
    /// An opaque id. It keeps its first spelling after a rename, so it never names the field.
    pub query_ref: &'d str,
    pub field: Json<'d>,
}

/// All but the name, place and origin. `mobile` holds the overrides of the phone layout, if there are any.
pub(super) fn read(
    body: Body,
    mut query: Query,
    cards: Json,
    mobile: Option<Body>,
    mut fields: Fields,
) -> Visual {
    add_query(&mut query, &mut fields);
    let mut filters = filters::cards(cards, &mut fields);
    let columns = Columns {
        query_refs: query
            .projections
            .iter()
            .map(|projection| projection.query_ref)
            .collect(),
        switchable: !query.parameters.is_empty(),
    };
    for body in [body].into_iter().chain(mobile) {
        for objects in [body.0.get("objects"), body.container_objects()] {
            filters.extend(formatting::add(
                objects,
                &columns,
                &query.scope,
                &mut fields,
            ));
        }
        fields.add_rest(body.0, READ);
    }
    if body.is_blank_question() {
        fields
            .found
            .iter_mut()
            .for_each(|found| found.class = found.class.max(ReferenceClass::Dormant));
    }
    let title = body.container("title");
    let titled_at_first = !query.projections.is_empty() && !UNTITLED.contains(&body.visual_type());
    let container = digest::named("container", formatting::hash(body.container_objects()));
    Visual {
        visual_type: body.visual_type().to_owned(),
        // A title that is switched off still names the visual in the Selection pane. A button goes by its text.
        title: title
            .get("text")
            .text()
            .or_else(|| body.object("text").get("text").text())
            .unwrap_or_default(),
        titled: title
            .get("show")
            .flag()
            .unwrap_or_else(|| titled_at_first || title.get("text").has_text()),
        has_alt_text: body.container("general").get("altText").has_text()
            || Property(body.0.get("altText")).has_text(),
        shows_items_with_no_data: query.shows_items_with_no_data,
        runs_script: ["script", "rcv_script"]
            .iter()
            .any(|name| body.object(name).get("provider").has_text()),
        sync_group: body
            .0
            .at(&["syncGroup", "groupName"])
            .str()
            .map(str::to_owned),
        formatting: digest::text(formatting::hash(body.0.get("objects")).wrapping_add(container)),
        links: links::of(
            body,
            !query.projections.is_empty() && body.visual_type() != "slicer",
        ),
        filters,
        calculations: std::mem::take(&mut fields.calculations),
        references: fields.finish(),
        ..Visual::default()
    }
}

fn add_query(query: &mut Query, fields: &mut Fields) {
    let live = |place| Site::new(ReferenceClass::Live, place);
    // The legacy format can repeat one large field in many wells, for a few bytes each.
    query.projections.retain(|it| {
        fields
            .reader
            .admits::<()>(it.well.len() + it.field.descendants().len())
    });
    // PBIR sorts the wells by name, so the legacy order is dropped to make the formats agree.
    query.projections.sort_by_key(|projection| projection.well);
    query.parameters.sort_by_key(|(well, _)| *well);
    for projection in &query.projections {
        fields.add_in(
            projection.field,
            &query.scope,
            live(Place::Well).named(projection.well, ""),
        );
    }
    for (well, parameter) in &query.parameters {
        fields.add_in(
            *parameter,
            &query.scope,
            live(Place::FieldParameter).named(well, ""),
        );
    }
    for clause in &query.clauses {
        fields.add_in(*clause, &query.scope, live(Place::Filter));
    }
    // Power BI drops a sort on a field that the visual does not show.
    let mut sorts = Fields::new(fields.reader);
    for sort in &query.sorts {
        sorts.add_in(
            *sort,
            &query.scope,
            Site::new(ReferenceClass::Stale, Place::Sort),
        );
    }
    if !sorts.found.is_empty() {
        let shown: HashSet<&Field> = fields.found.iter().map(|found| &found.field).collect();
        sorts.found.retain(|sort| !shown.contains(&sort.field));
        fields.found.append(&mut sorts.found);
    }
}
