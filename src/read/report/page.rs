//! One page, from the parts that each format's reader hands over.

use foldhash::HashMap;

use super::fields::{Fields, Site};
use super::filters;
use super::formatting::{self, Object};
use super::reader::Reader;
use crate::model::{
    FilterKind, Group, Page, PageKind, PageRefresh, Place, Position, ReferenceClass, Visual,
};
use crate::read::json::Json;

/// Where a visual or a group stands, before the groups around it are applied.
pub(super) struct Frame<'d> {
    pub name: String,
    pub position: Json<'d>,
    pub hidden: bool,
    pub parent: Json<'d>,
}

pub(super) struct PageBuilder<'r> {
    pub page: Page,
    pub fields: Fields<'r>,
    /// The parent of each group.
    parents: Vec<Option<String>>,
}

impl<'r> PageBuilder<'r> {
    /// Starts from the members that both formats spell alike.
    pub fn new(json: Json, fallback_name: &str, reader: &'r Reader) -> Self {
        let name = json.get("name").str().unwrap_or(fallback_name);
        let page = Page {
            name: name.to_owned(),
            display_name: json.get("displayName").str().unwrap_or(name).to_owned(),
            width: json.get("width").f64().unwrap_or(1280.0),
            height: json.get("height").f64().unwrap_or(720.0),
            ..Page::default()
        };
        Self {
            page,
            fields: Fields::new(reader),
            parents: Vec::new(),
        }
    }

    /// Reads the filters and formatting. `kind` is what the page or its binding declares, if either does.
    pub fn settings(&mut self, kind: Option<PageKind>, cards: Json, objects: Json) {
        self.page.filters = filters::cards(cards, &mut self.fields);
        let has_targets = self
            .page
            .filters
            .iter()
            .any(|filter| filter.kind == FilterKind::Drillthrough);
        self.page.kind = kind.unwrap_or(if has_targets {
            PageKind::Drillthrough
        } else {
            PageKind::Normal
        });
        self.page.refresh = refresh(Object(objects.get("pageRefresh")));
        let personalise = Object(objects.get("personalizeVisual"));
        self.page.perspective = personalise
            .get("perspectiveRef")
            .text()
            .filter(|_| personalise.get("show").flag() != Some(false));
        formatting::add_plain(objects, &mut self.fields);
    }

    /// The fields that lead to the page. An ordinary page only keeps them from when it was a target.
    pub fn binding(&mut self, parameters: Json) {
        let class = if self.page.kind == PageKind::Normal {
            ReferenceClass::Dormant
        } else {
            ReferenceClass::Format
        };
        self.fields
            .add(parameters, Site::new(class, Place::Drillthrough));
    }

    pub fn add_visual(&mut self, frame: Frame, visual: Visual) {
        let (position, group) = (
            position(frame.position),
            frame.parent.str().map(str::to_owned),
        );
        self.page.visuals.push(Visual {
            name: frame.name,
            hidden: frame.hidden,
            position,
            group,
            ..visual
        });
    }

    pub fn add_group(&mut self, frame: Frame, group: Json) {
        formatting::add_plain(group.get("objects"), &mut self.fields);
        self.parents.push(frame.parent.str().map(str::to_owned));
        self.page.groups.push(Group {
            name: frame.name,
            display_name: group.get("displayName").text().to_owned(),
            hidden: frame.hidden,
            position: position(frame.position),
        });
    }

    pub fn finish(self) -> Page {
        let Self {
            mut page,
            fields,
            parents,
        } = self;
        apply_groups(&mut page, &parents);
        Page {
            references: fields.finish(),
            ..page
        }
    }
}

fn position(json: Json) -> Position {
    // Within these bounds no sum of offsets overflows.
    let [x, y, z, width, height] = ["x", "y", "z", "width", "height"]
        .map(|key| json.get(key).f64().unwrap_or_default().clamp(-1e12, 1e12));
    Position {
        x,
        y,
        z,
        width,
        height,
    }
}

/// A member of a group is placed from the group's corner, and is hidden with it.
fn apply_groups(page: &mut Page, parents: &[Option<String>]) {
    let by_name: HashMap<String, usize> = page
        .groups
        .iter()
        .map(|group| group.name.clone())
        .zip(0..)
        .collect();
    let find = |name: &Option<String>| by_name.get(name.as_ref()?).copied();
    let inherit =
        |position: &mut Position, hidden: &mut bool, (corner, group_hidden): (Position, bool)| {
            (position.x, position.y) = (position.x + corner.x, position.y + corner.y);
            *hidden |= group_hidden;
        };
    let state = |group: &Group| (group.position, group.hidden);
    // Each group is visited once, from the outside in, so a circle of parents ends too.
    let mut visited = vec![false; parents.len()];
    for start in 0..parents.len() {
        let chain = std::iter::successors(Some(start), |index| find(&parents[*index]));
        let chain: Vec<usize> = chain
            .take_while(|index| !std::mem::replace(&mut visited[*index], true))
            .collect();
        for index in chain.into_iter().rev() {
            if let Some(parent) = find(&parents[index]).map(|parent| state(&page.groups[parent])) {
                let group = &mut page.groups[index];
                inherit(&mut group.position, &mut group.hidden, parent);
            }
        }
    }
    for visual in &mut page.visuals {
        if let Some(group) = find(&visual.group) {
            inherit(
                &mut visual.position,
                &mut visual.hidden,
                state(&page.groups[group]),
            );
        }
    }
}

fn refresh(object: Object) -> Option<PageRefresh> {
    /// What Desktop offers until the author changes it.
    const DEFAULT_SECONDS: u64 = 30 * 60;
    object.get("show").flag().filter(|shown| *shown)?;
    let kind = object
        .get("refreshType")
        .text()
        .unwrap_or_default()
        .to_ascii_lowercase();
    if kind.contains("change") || kind.contains("measure") {
        return Some(PageRefresh::ChangeDetection);
    }
    let seconds = object
        .get("duration")
        .text()
        .and_then(|duration| seconds(&duration));
    Some(PageRefresh::Every(seconds.unwrap_or(DEFAULT_SECONDS)))
}

/// The length of an ISO 8601 duration of days and less, such as `PT5M`.
fn seconds(duration: &str) -> Option<u64> {
    let mut parts = duration
        .strip_prefix('P')?
        .split_inclusive(|c: char| c.is_ascii_alphabetic());
    parts.try_fold(0u64, |total, part| {
        let unit = match part.chars().last()? {
            'T' => return Some(total),
            'D' => 86_400,
            'H' => 3_600,
            'M' => 60,
            'S' => 1,
            _ => return None,
        };
        total.checked_add(
            part[..part.len() - 1]
                .parse::<u64>()
                .ok()?
                .checked_mul(unit)?,
        )
    })
}
