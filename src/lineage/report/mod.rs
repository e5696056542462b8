//! Resolves the fields, pages and bookmarks that reports name. `docs/reports.md` gives the rules.

#[cfg(test)]
mod cases;
#[cfg(test)]
mod corpus;
mod links;
mod resolver;
mod suggestion;
mod unpaired;

use foldhash::{HashMap, HashSet};
pub(crate) use resolver::{Lack, Resolution, Resolver, Status};
pub(crate) use unpaired::PossiblePairs;

use super::{Edge, EdgeKind, Graph, Names};
use crate::model::{
    Field, ModelId, Object, ObjectMap, Reference, ReferenceClass, ReportId, VisualId,
};
use crate::text::same_name;
use crate::workspace::Workspace;

/// What each reference of each report stands for.
#[derive(Default)]
pub(crate) struct FieldFacts {
    /// One for each distinct field of each report.
    resolutions: Vec<Resolution>,
    /// For each reference of an owner, the position of its resolution.
    by_owner: ObjectMap<Vec<usize>>,
    broken: HashSet<VisualId>,
    /// One list for each report.
    dead_links: Vec<Vec<(VisualId, usize)>>,
}

impl FieldFacts {
    /// The references of a report, page, visual or bookmark itself, each with what it stands for.
    pub fn of<'a>(
        &'a self,
        workspace: &'a Workspace,
        owner: impl Into<Object>,
    ) -> impl Iterator<Item = (&'a Reference, &'a Resolution)> + Clone {
        let owner = owner.into();
        let positions = self.by_owner.get(owner).map_or(&[][..], Vec::as_slice);
        workspace.references(owner).iter().zip(
            positions
                .iter()
                .map(|position| &self.resolutions[*position]),
        )
    }

    /// Every reference in a report, with its owner.
    pub fn in_report<'a>(
        &'a self,
        workspace: &'a Workspace,
        report: ReportId,
    ) -> impl Iterator<Item = (Object, &'a Reference, &'a Resolution)> {
        owners(workspace, report).flat_map(move |owner| {
            self.of(workspace, owner)
                .map(move |(reference, resolution)| (owner, reference, resolution))
        })
    }

    /// A report's links whose target does not exist, each as a position in its visual's list.
    pub fn dead_links(&self, report: ReportId) -> &[(VisualId, usize)] {
        &self.dead_links[report.index()]
    }

    /// Whether the visual's own query needs a field that the model lacks.
    pub fn is_broken(&self, visual: VisualId) -> bool {
        self.broken.contains(&visual)
    }
}

/// All that can name a field in a report: itself, each page followed by its visuals, then the bookmarks.
pub(crate) fn owners(workspace: &Workspace, report: ReportId) -> impl Iterator<Item = Object> {
    let pages = workspace.pages(report).flat_map(|(page, _)| {
        [Object::from(page)]
            .into_iter()
            .chain(workspace.visuals(page).map(|(visual, _)| visual.into()))
    });
    [report.into()]
        .into_iter()
        .chain(pages)
        .chain(workspace.bookmarks(report).map(|(id, _)| id.into()))
}

pub(super) fn resolve(workspace: &Workspace, names: &Names, graph: &mut Graph) -> FieldFacts {
    let mut facts = FieldFacts::default();
    for (report, _) in workspace.reports() {
        facts.add_report(Resolver::of_report(workspace, names, report), report, graph);

        if let Some(model) = workspace.model_of(report) {
            hold_perspectives(workspace, names, report, model, graph);
        }
        facts
            .dead_links
            .push(links::connect(workspace, report, graph));
    }
    facts
}

impl FieldFacts {
    fn add_report(&mut self, resolver: Resolver, report: ReportId, graph: &mut Graph) {
        let mut known: HashMap<&Field, usize> = HashMap::default();
        for owner in owners(resolver.workspace, report) {
            let references = resolver.workspace.references(owner);
            let mut positions = Vec::with_capacity(references.len());
            for reference in references {
                let position = *known.entry(&reference.field).or_insert_with(|| {
                    self.resolutions.push(resolver.resolve(&reference.field));
                    self.resolutions.len() - 1
                });
                positions.push(position);
                let resolution = &self.resolutions[position];
                if let Some(kind) = edge_kind(reference.class) {
                    resolution
                        .objects
                        .iter()
                        .for_each(|field| graph.link(*field, owner, Edge::certain(kind)));
                }
                if let (Object::Visual(visual), ReferenceClass::Live) = (owner, reference.class)
                    && resolution.is_missing()
                {
                    self.broken.insert(visual);
                }
            }
            if !positions.is_empty() {
                self.by_owner.insert(owner, positions);
            }
        }
    }
}

/// Readers who personalise a page's visuals choose among the fields of its perspective.
fn hold_perspectives(
    workspace: &Workspace,
    names: &Names,
    report: ReportId,
    model: ModelId,
    graph: &mut Graph,
) {
    for (id, name) in workspace
        .pages(report)
        .filter_map(|(id, page)| Some((id, page.perspective.as_ref()?)))
    {
        let perspective = workspace[model]
            .perspectives
            .iter()
            .find(|it| same_name(&it.name, name));
        for field in perspective
            .iter()
            .flat_map(|perspective| &perspective.fields)
        {
            let column = names.field(model, field).map(Object::from);
            let measure = || names.measure(model, &field.name).map(Object::from);
            let hierarchy = || {
                names
                    .hierarchy(names.table(model, &field.table)?, &field.name)
                    .map(Object::from)
            };
            if let Some(object) = column.or_else(hierarchy).or_else(measure) {
                graph.link(object, id, Edge::certain(EdgeKind::Dormant));
            }
        }
    }
}

fn edge_kind(class: ReferenceClass) -> Option<EdgeKind> {
    match class {
        ReferenceClass::Live => Some(EdgeKind::Field),
        ReferenceClass::Format => Some(EdgeKind::Format),
        ReferenceClass::Dormant => Some(EdgeKind::Dormant),
        ReferenceClass::Stale => None,
    }
}
