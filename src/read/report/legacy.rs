//! The legacy format: one document, much of which is JSON kept in strings.

use foldhash::HashMap;

use super::bookmark::{self, Targets};
use super::fields::{Fields, Scope, Site};
use super::page::{Frame, PageBuilder};
use super::reader::{Part, Reader};
use super::visual::{self, Body, Projection, Query};
use super::{filters, formatting, settings};
use crate::model::{Bookmark, Gap, Page, PageKind, ProjectFault, Report, Visual};
use crate::read::json::{Document, Json};

/// Desktop's caches. They are much of the text, and they name fields that the visual no longer uses.
const CACHES: &[&str] = &["query", "dataTransforms"];

/// Reads a package's `Report/Layout`. `file` and `member` name it in gaps.
pub(crate) fn legacy(text: &str, file: &str, member: &str, gaps: &mut Vec<Gap>) -> Report {
    read(text, &Part::member(file, member), gaps, &mut Vec::new())
}

/// Reads the `report.json` that an older project keeps beside `definition.pbir`.
pub(crate) fn legacy_project(
    text: &str,
    path: &str,
    gaps: &mut Vec<Gap>,
    faults: &mut Vec<ProjectFault>,
) -> Report {
    read(text, &Part::project_file(path), gaps, faults)
}

/// Adds the fields that only the phone layout names, so that they are held.
pub(crate) fn mobile_state(
    text: &str,
    file: &str,
    member: &str,
    report: &mut Report,
    gaps: &mut Vec<Gap>,
) {
    let (reader, part) = (Reader::new(), Part::member(file, member));
    match Document::parse(text) {
        Ok(document) => {
            let state = reader.embedded(
                &part,
                "The phone layout",
                document.root().get("explorationState"),
            );
            let mut fields = Fields::new(&reader);
            fields.add(state.json(), Site::UNKNOWN);
            report.references.extend(fields.finish());
        }
        Err(error) => reader.refuse(&part, "The phone layout", &error),
    }
    reader.finish(&part, report, gaps);
}

fn read(text: &str, part: &Part, gaps: &mut Vec<Gap>, faults: &mut Vec<ProjectFault>) -> Report {
    let reader = Reader::new();
    let mut report = match Document::parse_without(text, CACHES) {
        Ok(document) => Layout {
            reader: &reader,
            part,
        }
        .report(document.root()),
        Err(error) => {
            reader.refuse(part, "The report's layout", &error);
            faults.extend(part.fault(&error));
            Report::default()
        }
    };
    report.sizes.definition_bytes = text.len() as u64;
    reader.finish(part, &mut report, gaps);
    report
}

#[derive(Clone, Copy)]
struct Layout<'a> {
    reader: &'a Reader,
    part: &'a Part<'a>,
}

impl Layout<'_> {
    fn report(self, root: Json) -> Report {
        let Self { reader, part } = self;
        let holder = root.get("config");
        let config = reader.embedded(part, "The report's configuration", holder);
        let config = config.json();
        let cards = reader.embedded(part, "The list of report filters", root.get("filters"));
        let mut fields = Fields::new(reader);
        let filters = filters::cards(cards.json(), &mut fields);
        formatting::add_plain(config.get("objects"), &mut fields);
        fields.add_rest(config, &["bookmarks", "modelExtensions", "objects"]);
        let pages = self.pages(root);
        let opening =
            usize::try_from(config.get("activeSectionIndex").i64().unwrap_or(0)).unwrap_or(0);
        let extensions = config.get("modelExtensions").items();
        let groups = config
            .get("bookmarks")
            .items()
            .filter(|entry| entry.get("children").is_array());
        Report {
            opening_page: pages
                .get(opening)
                .or(pages.first())
                .map(|page| page.name.clone())
                .unwrap_or_default(),
            bookmarks: self.bookmarks(config.get("bookmarks"), &pages, holder),
            bookmark_groups: groups
                .map(|group| group.get("name").text().to_owned())
                .collect(),
            measures: extensions
                .flat_map(|json| settings::measures(json, part, |_| holder, reader))
                .collect(),
            custom_visuals: settings::custom_visuals(root),
            theme: settings::theme(config.get("themeCollection"))
                .unwrap_or(root.get("theme").text())
                .to_owned(),
            export: settings::export(config.get("settings")),
            drills_to_other_reports: settings::drills_to_other_reports(config.get("settings")),
            pages,
            filters,
            references: fields.finish(),
            origin: part.origin(root),
            ..Report::default()
        }
    }

    fn bookmarks(self, list: Json, pages: &[Page], holder: Json) -> Vec<Bookmark> {
        let targets = Targets::new(if list.first().exists() { pages } else { &[] });
        let mut bookmarks = Vec::new();
        for entry in list.items() {
            let children = entry.get("children");
            let group = children.is_array().then(|| entry.get("name").text());
            let members = children.items().chain(group.is_none().then_some(entry));
            for json in
                members.take_while(|_| self.reader.admits::<Bookmark>(group.map_or(0, str::len)))
            {
                let (group, origin) = (group.map(str::to_owned), self.part.origin(holder));
                bookmarks.push(Bookmark {
                    group,
                    origin,
                    ..bookmark::read(json, &targets, self.reader)
                });
            }
        }
        bookmarks
    }

    fn pages(self, root: Json) -> Vec<Page> {
        if !root.get("sections").is_array() {
            self.reader
                .gap(self.part, "The report's layout", "has no list of pages");
        }
        let mut pods: HashMap<&str, Json> = root
            .get("pods")
            .items()
            .map(|pod| (pod.get("boundSection").text(), pod))
            .collect();
        let mut sections: Vec<Json> = root.get("sections").items().collect();
        sections.sort_by_cached_key(|section| section.get("ordinal").i64().unwrap_or(0));
        let sections = sections
            .into_iter()
            .take_while(|_| self.reader.admits::<Page>(0));
        sections
            .zip(1..)
            .filter_map(|(section, number)| self.page(section, number, &mut pods))
            .collect()
    }

    fn page<'d>(
        self,
        section: Json<'d>,
        number: usize,
        pods: &mut HashMap<&str, Json<'d>>,
    ) -> Option<Page> {
        let Self { reader, part } = self;
        if !section.is_object() {
            reader.gap(part, format_args!("Page {number}"), "has no definition");
            return None;
        }
        let mut builder = PageBuilder::new(section, &number.to_string(), reader);
        let name = builder.page.display_name.clone();
        let embedded = |what, holder| {
            reader.embedded(part, format_args!("The {what} of page \"{name}\""), holder)
        };
        let pod = pods
            .remove(builder.page.name.as_str())
            .unwrap_or(section.absent());
        let config = embedded("configuration", section.get("config"));
        let config = config.json();
        let kind = match (config.get("type").i64(), pod.get("type").i64()) {
            (Some(1), _) | (_, Some(2)) => Some(PageKind::Tooltip),
            (Some(2), _) | (_, Some(1)) => Some(PageKind::Drillthrough),
            _ => None,
        };
        builder.settings(
            kind,
            embedded("filter list", section.get("filters")).json(),
            config.get("objects"),
        );
        builder.binding(embedded("binding", pod.get("parameters")).json());
        builder.binding(config.get("linkFields"));
        builder.fields.add_rest(config, &["objects", "linkFields"]);
        builder
            .fields
            .add_rest(section, &["config", "filters", "visualContainers"]);
        builder.page.hidden = config.get("visibility").i64() == Some(1);
        builder.page.binding = pod.get("name").text().to_owned();
        builder.page.origin = part.origin(section);
        let containers = section.get("visualContainers");
        if containers.exists() && !containers.is_array() {
            reader.gap(
                part,
                format_args!("Page \"{name}\""),
                "has no list of visuals",
            );
        }
        for (index, container) in containers
            .items()
            .take_while(|_| reader.admits::<Visual>(0))
            .enumerate()
        {
            self.container(container, index, &name, &mut builder);
        }
        Some(builder.finish())
    }

    fn container(self, container: Json, index: usize, page: &str, builder: &mut PageBuilder) {
        let Self { reader, part } = self;
        let subject = format_args!("Visual {} on page \"{page}\"", index + 1);
        let embedded = reader.embedded(part, subject, container.get("config"));
        let config = embedded.json();
        let (body, group) = (config.get("singleVisual"), config.get("singleVisualGroup"));
        let desktop = config
            .get("layouts")
            .items()
            .find(|layout| layout.get("id").i64().unwrap_or(0) == 0);
        let frame = Frame {
            // The oldest files give their visuals no name.
            name: config
                .get("name")
                .str()
                .map_or_else(|| index.to_string(), str::to_owned),
            position: desktop.map_or(container, |layout| layout.get("position").or(container)),
            hidden: body.at(&["display", "mode"]).text() == "hidden"
                || group.get("isHidden").is_true(),
            parent: config.get("parentGroupName"),
        };
        if group.is_object() {
            builder.add_group(frame, group);
        } else if body.is_object() || (!body.exists() && config.get("name").exists()) {
            let cards = reader.embedded(part, subject, container.get("filters"));
            let mut fields = Fields::new(reader);
            fields.add_rest(config, &["singleVisual"]);
            let visual = visual::read(Body(body), query(body), cards.json(), None, fields);
            builder.add_visual(
                frame,
                Visual {
                    origin: part.origin(container),
                    ..visual
                },
            );
        } else if !embedded.is_damaged() {
            reader.gap(part, subject, "is neither a visual nor a group");
        }
    }
}

/// The wells hold only ids, which `Select` gives a meaning.
fn query(body: Json) -> Query {
    let prototype = body.get("prototypeQuery");
    let mut query = Query {
        scope: Scope::of(prototype, None),
        ..Query::default()
    };
    let mut selected: HashMap<&str, (Json, bool)> = prototype
        .get("Select")
        .items()
        .map(|field| (field.get("Name").text(), (field, false)))
        .collect();
    for (well, projections) in body.get("projections").members() {
        for query_ref in projections
            .items()
            .map(|projection| projection.get("queryRef").text())
        {
            if let Some((field, projected)) = selected.get_mut(query_ref) {
                *projected = true;
                query.projections.push(Projection {
                    well,
                    query_ref,
                    field: *field,
                });
            }
        }
    }
    for field in prototype.get("Select").items() {
        let query_ref = field.get("Name").text();
        if !selected[query_ref].1 {
            query.projections.push(Projection {
                well: "",
                query_ref,
                field,
            });
        }
    }
    for (key, value) in prototype.members() {
        match key {
            "Select" => {}
            "OrderBy" => query.sorts.push(value),
            _ => query.clauses.push(value),
        }
    }
    query.parameters = body.get("queryFieldParametersByRole").members().collect();
    query.shows_items_with_no_data = body.get("showAllRoles").first().exists();
    query
}
