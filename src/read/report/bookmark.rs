//! Bookmarks. They save the state of everything on their page, and apply only some of it.

use foldhash::{HashMap, HashSet};

use super::fields::{Fields, Site};
use super::reader::Reader;
use super::{digest, filters, formatting};
use crate::model::ReferenceClass::{self, Dormant, Stale};
use crate::model::{Bookmark, Filter, FilterKind, Page, Place};
use crate::read::json::Json;

/// The names of the visuals on each page.
pub(super) struct Targets<'p>(HashMap<&'p str, HashSet<&'p str>>);

impl<'p> Targets<'p> {
    pub fn new(pages: &'p [Page]) -> Self {
        let visuals = |page: &'p Page| {
            page.visuals
                .iter()
                .map(|visual| visual.name.as_str())
                .collect()
        };
        Self(
            pages
                .iter()
                .map(|page| (page.name.as_str(), visuals(page)))
                .collect(),
        )
    }
}

pub(super) fn read(json: Json, targets: &Targets, reader: &Reader) -> Bookmark {
    let (options, saved) = (json.get("options"), json.get("explorationState"));
    let restores_data = !options.get("suppressData").is_true();
    let class = |applies: bool| {
        if applies && restores_data {
            Dormant
        } else {
            Stale
        }
    };
    let chosen: Option<HashSet<&str>> =
        (options.get("applyOnlyToTargetVisuals").is_true()).then(|| {
            options
                .get("targetVisualNames")
                .items()
                .map(Json::text)
                .collect()
        });
    let mut state = State {
        fields: Fields::new(reader),
        filters: Vec::new(),
    };
    state.cards(saved.get("filters"), class(true));
    for (page, section) in saved.get("sections").members() {
        let visuals = targets.0.get(page);
        state.cards(section.get("filters"), class(visuals.is_some()));
        for (name, container) in section.get("visualContainers").members() {
            let exists = visuals.is_some_and(|visuals| visuals.contains(name));
            state.visual(
                container,
                class(exists && chosen.as_ref().is_none_or(|chosen| chosen.contains(name))),
            );
        }
    }
    state.fields.add_rest(saved, &["filters", "sections"]);
    let name = json.get("name").text();
    Bookmark {
        name: name.to_owned(),
        display_name: json.get("displayName").str().unwrap_or(name).to_owned(),
        page: saved.get("activeSection").text().to_owned(),
        filters: state.filters,
        references: state.fields.finish(),
        ..Bookmark::default()
    }
}

struct State<'r> {
    fields: Fields<'r>,
    /// Those with a condition, applied or not: its values are in the file either way.
    filters: Vec<Filter>,
}

impl State<'_> {
    fn cards(&mut self, lists: Json, class: ReferenceClass) {
        let class = |filter: &Filter| {
            if filter.condition.is_some() {
                class
            } else {
                Stale
            }
        };
        for (_, list) in lists.members() {
            let cards = list.items().chain(list.members().map(|(_, card)| card));
            let cards = cards.filter_map(|card| filters::card(card, &mut self.fields, class));
            self.filters
                .extend(cards.filter(|filter| filter.condition.is_some()));
        }
    }

    fn visual(&mut self, container: Json, class: ReferenceClass) {
        self.cards(container.get("filters"), class);
        self.highlight(container.get("highlight"), class);
        for (key, value) in container.get("singleVisual").members() {
            let site = match key {
                "objects" => {
                    self.objects(value.get("merge"), class);
                    continue;
                }
                "highlight" => {
                    self.highlight(value, class);
                    continue;
                }
                "orderBy" => Site::new(Stale, Place::Sort),
                "activeProjections" => Site::new(Stale, Place::Well),
                "projections" => Site::new(class, Place::Well),
                "parameters" => Site::new(class, Place::FieldParameter),
                _ => Site::new(class, Place::Other),
            };
            self.fields.member(key, value, &Default::default(), site);
        }
    }

    fn objects(&mut self, objects: Json, class: ReferenceClass) {
        for (object, entries) in objects.members() {
            for (property, value) in entries
                .items()
                .flat_map(|entry| entry.get("properties").members())
            {
                if formatting::is_selection(object, property) {
                    self.filters.extend(filters::selection(
                        property,
                        value,
                        &mut self.fields,
                        class,
                    ));
                } else {
                    self.fields.add(
                        value,
                        Site::new(class, Place::Formatting).named(object, property),
                    );
                }
            }
        }
    }

    /// The data points that were clicked.
    fn highlight(&mut self, highlight: Json, class: ReferenceClass) {
        let selection = highlight.get("selection");
        let found = self
            .fields
            .add(selection, Site::new(class, Place::Selection));
        if let Some(first) = found.first().filter(|_| filters::holds_values(selection)) {
            self.filters.push(Filter {
                name: "highlight".to_owned(),
                kind: FilterKind::Selection,
                subject: Some(first.field.clone()),
                condition: Some(digest::text(digest::of(selection))),
                valued: found
                    .iter()
                    .map(|reference| reference.field.clone())
                    .collect(),
                ..Filter::default()
            });
        }
    }
}
