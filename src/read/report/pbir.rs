//! PBIR: one file for each page, visual and bookmark. Folder names are not identity; the `name` inside is.

use std::cell::RefCell;
use std::collections::BTreeMap;

use foldhash::HashMap;

use super::bookmark::{self, Targets};
use super::fields::Fields;
use super::page::{Frame, PageBuilder};
use super::reader::{Part, Reader};
use super::visual::{self, Body, Projection, Query};
use super::{filters, formatting, settings};
use crate::model::{Bookmark, Gap, Page, PageKind, ProjectFault, Report, ReportFormat, Visual};
use crate::read::json::{Document, Json};

/// One decoded file of a PBIR report.
pub(crate) struct PbirFile<'a> {
    /// Relative to `definition/`, with `/`.
    pub path: &'a str,
    /// As gaps and origins name it: its path in the file source, or its name in the package.
    pub display: &'a str,
    pub text: &'a str,
}

/// Reads a `definition` folder. `package` is the file around it, and none for a project.
pub(crate) fn pbir(
    files: &[PbirFile],
    package: Option<&str>,
    gaps: &mut Vec<Gap>,
    faults: &mut Vec<ProjectFault>,
) -> Report {
    let folder = files
        .first()
        .and_then(|file| file.display.strip_suffix(file.path))
        .unwrap_or_default();
    let definition = Definition {
        reader: Reader::new(),
        package,
        folder: folder.trim_end_matches('/'),
        faults: RefCell::new(faults),
    };
    let mut report = definition.report(&Tree::of(files));
    report.sizes.definition_bytes = files.iter().map(|file| file.text.len() as u64).sum();
    let part = definition.part(definition.folder);
    definition.reader.finish(&part, &mut report, gaps);
    report
}

type File<'a> = Option<&'a PbirFile<'a>>;

/// The files, sorted into what they define.
#[derive(Default)]
struct Tree<'a> {
    report: File<'a>,
    extensions: File<'a>,
    page_list: File<'a>,
    bookmark_list: File<'a>,
    pages: BTreeMap<&'a str, PageFiles<'a>>,
    bookmarks: BTreeMap<&'a str, &'a PbirFile<'a>>,
}

#[derive(Default)]
struct PageFiles<'a> {
    page: File<'a>,
    /// By folder: `visual.json` and `mobile.json`.
    visuals: BTreeMap<&'a str, (File<'a>, File<'a>)>,
}

impl<'a> Tree<'a> {
    fn of(files: &'a [PbirFile<'a>]) -> Self {
        let mut tree = Self::default();
        for file in files {
            // Windows ignores case, so a project may hold any.
            let lower = file.path.to_ascii_lowercase();
            let segment = |index| file.path.split('/').nth(index).unwrap_or_default();
            match lower.split('/').collect::<Vec<_>>()[..] {
                ["report.json"] => tree.report = Some(file),
                ["reportextensions.json"] => tree.extensions = Some(file),
                ["pages", "pages.json"] => tree.page_list = Some(file),
                ["bookmarks", "bookmarks.json"] => tree.bookmark_list = Some(file),
                ["bookmarks", .., name] if name.ends_with("bookmark.json") => {
                    tree.bookmarks.insert(file.path, file);
                }
                ["pages", _, "page.json"] => {
                    tree.pages.entry(segment(1)).or_default().page = Some(file)
                }
                [
                    "pages",
                    _,
                    "visuals",
                    _,
                    name @ ("visual.json" | "mobile.json"),
                ] => {
                    let pair = tree
                        .pages
                        .entry(segment(1))
                        .or_default()
                        .visuals
                        .entry(segment(3))
                        .or_default();
                    *(if name == "visual.json" {
                        &mut pair.0
                    } else {
                        &mut pair.1
                    }) = Some(file);
                }
                _ => {}
            }
        }
        tree
    }
}

struct Definition<'a> {
    reader: Reader,
    package: Option<&'a str>,
    /// The display path of `definition`.
    folder: &'a str,
    faults: RefCell<&'a mut Vec<ProjectFault>>,
}

impl<'a> Definition<'a> {
    fn part<'p>(&self, display: &'p str) -> Part<'p>
    where
        'a: 'p,
    {
        self.package.map_or_else(
            || Part::project_file(display),
            |package| Part::member(package, display),
        )
    }

    /// A file that is absent or damaged reads as an empty document. Damage is a gap.
    fn open<'f>(&self, file: File<'f>) -> Document<'f> {
        let Some(file) = file else {
            return Document::empty();
        };
        let name = file.path.rsplit('/').next().unwrap_or_default();
        match Document::parse(file.text) {
            Ok(document) if document.root().is_object() => return document,
            Ok(_) => self.reader.gap(
                &self.part(file.display),
                name,
                "does not hold a JSON object",
            ),
            Err(error) => {
                let part = self.part(file.display);
                self.reader.refuse(&part, name, &error);
                self.faults.borrow_mut().extend(part.fault(&error));
            }
        }
        Document::empty()
    }

    fn missing(&self, path: &str) {
        self.reader.gap(&self.part(self.folder), path, "is missing");
    }

    fn report(&self, tree: &Tree) -> Report {
        if tree.report.is_none() {
            self.missing("report.json");
        }
        let [document, page_list, bookmark_list, extensions] = [
            tree.report,
            tree.page_list,
            tree.bookmark_list,
            tree.extensions,
        ]
        .map(|file| self.open(file));
        let (root, page_list, bookmark_list) = (
            document.root(),
            page_list.root(),
            bookmark_list.root().get("items"),
        );
        let mut fields = Fields::new(&self.reader);
        let filters = filters::cards(root.at(&["filterConfig", "filters"]), &mut fields);
        formatting::add_plain(root.get("objects"), &mut fields);
        fields.add_rest(root, &["filterConfig", "objects"]);
        let pages = self.pages(tree, page_list.get("pageOrder"));
        let opening = page_list
            .get("landingPageName")
            .or(page_list.get("activePageName"))
            .str();
        let groups = bookmark_list
            .items()
            .filter(|item| item.get("children").is_array());
        let measures = tree.extensions.map(|file| self.part(file.display));
        let measures = measures
            .map(|part| settings::measures(extensions.root(), &part, |json| json, &self.reader));
        Report {
            format: ReportFormat::Pbir,
            opening_page: opening
                .or(pages.first().map(|page| page.name.as_str()))
                .unwrap_or_default()
                .to_owned(),
            bookmarks: self.bookmarks(tree, bookmark_list, &pages),
            bookmark_groups: groups
                .map(|group| group.get("name").text().to_owned())
                .collect(),
            measures: measures.unwrap_or_default(),
            custom_visuals: settings::custom_visuals(root),
            theme: settings::theme(root.get("themeCollection"))
                .unwrap_or_default()
                .to_owned(),
            export: settings::export(root.get("settings")),
            drills_to_other_reports: settings::drills_to_other_reports(root.get("settings")),
            pages,
            filters,
            references: fields.finish(),
            origin: tree
                .report
                .and_then(|file| self.part(file.display).origin_at(1)),
            ..Report::default()
        }
    }

    fn bookmarks(&self, tree: &Tree, list: Json, pages: &[Page]) -> Vec<Bookmark> {
        let mut listed = HashMap::default();
        for item in list.items() {
            let group = item
                .get("children")
                .is_array()
                .then(|| item.get("name").text());
            for name in item.get("children").items().chain([item.get("name")]) {
                listed.insert(name.text(), (listed.len(), group));
            }
        }
        let targets = Targets::new(if tree.bookmarks.is_empty() {
            &[]
        } else {
            pages
        });
        let mut bookmarks = Vec::new();
        for file in tree.bookmarks.values() {
            let document = self.open(Some(file));
            let group = listed
                .get(document.root().get("name").text())
                .and_then(|(_, group)| *group);
            if document.root().exists() && self.reader.admits::<Bookmark>(group.map_or(0, str::len))
            {
                let (group, origin) = (
                    group.map(str::to_owned),
                    self.part(file.display).origin_at(1),
                );
                bookmarks.push(Bookmark {
                    group,
                    origin,
                    ..bookmark::read(document.root(), &targets, &self.reader)
                });
            }
        }
        bookmarks.sort_by_cached_key(|bookmark| {
            listed
                .get(bookmark.name.as_str())
                .map_or(usize::MAX, |(rank, _)| *rank)
        });
        bookmarks
    }

    /// Power BI ignores a name in the order that has no page, and puts unlisted pages last by display name.
    fn pages(&self, tree: &Tree, order: Json) -> Vec<Page> {
        if tree.pages.is_empty() && (tree.page_list.is_none() || order.first().exists()) {
            self.missing("The definition of every page");
        }
        let ranks: HashMap<&str, usize> = order.items().map(Json::text).zip(0..).collect();
        let mut pages: Vec<Page> = tree
            .pages
            .iter()
            .map(|(folder, files)| self.page(folder, files))
            .collect();
        let rank = |page: &Page| ranks.get(page.name.as_str()).copied().unwrap_or(usize::MAX);
        pages.sort_by(|a, b| (rank(a), &a.display_name).cmp(&(rank(b), &b.display_name)));
        pages
    }

    fn page(&self, folder: &str, files: &PageFiles) -> Page {
        if files.page.is_none() {
            self.missing(&format!("pages/{folder}/page.json"));
        }
        let document = self.open(files.page);
        let (json, binding) = (document.root(), document.root().get("pageBinding"));
        let kind = match (json.get("type").text(), binding.get("type").text()) {
            ("Tooltip", _) | (_, "Tooltip") => Some(PageKind::Tooltip),
            ("Drillthrough", _) | (_, "Drillthrough") => Some(PageKind::Drillthrough),
            (_, "Default") => Some(PageKind::Normal),
            _ => None,
        };
        let mut builder = PageBuilder::new(json, folder, &self.reader);
        builder.settings(
            kind,
            json.at(&["filterConfig", "filters"]),
            json.get("objects"),
        );
        builder.binding(binding.get("parameters"));
        builder
            .fields
            .add_rest(json, &["filterConfig", "objects", "pageBinding"]);
        builder.page.hidden = json.get("visibility").text() == "HiddenInViewMode";
        builder.page.binding = binding.get("name").text().to_owned();
        builder.page.origin = files
            .page
            .and_then(|file| self.part(file.display).origin_at(1));
        for (folder, (file, mobile)) in &files.visuals {
            if let Some(file) = file {
                self.container(folder, file, *mobile, &mut builder);
            }
        }
        builder.finish()
    }

    fn container(&self, folder: &str, file: &PbirFile, mobile: File, builder: &mut PageBuilder) {
        let (document, mobile, part) = (
            self.open(Some(file)),
            self.open(mobile),
            self.part(file.display),
        );
        let json = document.root();
        let (body, group) = (json.get("visual"), json.get("visualGroup"));
        let frame = Frame {
            name: json.get("name").str().unwrap_or(folder).to_owned(),
            position: json.get("position"),
            hidden: json.get("isHidden").is_true(),
            parent: json.get("parentGroupName"),
        };
        if group.is_object() {
            builder.add_group(frame, group);
        } else if body.is_object() || (!body.exists() && json.get("name").exists()) {
            let mut fields = Fields::new(&self.reader);
            fields.add_rest(json, &["visual", "filterConfig"]);
            let (query, cards) = (
                query(body.get("query"), &mut fields),
                json.at(&["filterConfig", "filters"]),
            );
            let visual = visual::read(Body(body), query, cards, Some(Body(mobile.root())), fields);
            builder.add_visual(
                frame,
                Visual {
                    origin: part.origin_at(1),
                    ..visual
                },
            );
        } else if json.exists() {
            self.reader
                .gap(&part, "visual.json", "holds neither a visual nor a group");
        }
    }
}

fn query<'d>(json: Json<'d>, fields: &mut Fields) -> Query<'d> {
    let mut query = Query {
        sorts: vec![json.get("sortDefinition")],
        ..Query::default()
    };
    for (well, state) in json.get("queryState").members() {
        query.projections.extend(
            state
                .get("projections")
                .items()
                .map(|projection| Projection {
                    well,
                    query_ref: projection.get("queryRef").text(),
                    field: projection.get("field"),
                }),
        );
        query.parameters.extend(
            state
                .get("fieldParameters")
                .items()
                .map(|parameter| (well, parameter)),
        );
        query.shows_items_with_no_data |= state.get("showAll").is_true();
        fields.add_rest(state, &["projections", "fieldParameters"]);
    }
    fields.add_rest(json, &["queryState", "sortDefinition"]);
    query
}
