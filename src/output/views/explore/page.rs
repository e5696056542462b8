//! A report page drawn to scale: a box for each visual. Nothing of a visual's content is in it.

use super::layout::Frame;
use crate::checks::WorkspaceContext;
use crate::derive::{apply, json_output, string_enum};
use crate::lineage::{Effect, Impact};
use crate::model::{Page, PageId, PageKind, Position, Visual, VisualId};
use crate::output::views::ObjectRef;
use crate::text::list;

/// Power BI's own default, for a page that states no size.
const DEFAULT_SIZE: (f64, f64) = (1280.0, 720.0);

#[apply(json_output)]
pub(crate) struct PageDrawing {
    pub object: ObjectRef,
    pub report: String,
    pub kind: PageKind,
    pub hidden: bool,
    pub width: f64,
    pub height: f64,
    /// From the back to the front.
    pub visuals: Vec<VisualBox>,
    /// These three count visuals that are not drawn too.
    pub total: usize,
    pub broken: usize,
    pub affected: usize,
}

#[apply(json_output)]
pub(crate) struct VisualBox {
    pub object: ObjectRef,
    pub type_name: String,
    pub look: VisualLook,
    /// The first few in its field wells.
    pub fields: String,
    /// In hundredths of the page's width and height.
    pub frame: Frame,
    pub hidden: bool,
    /// It is text, a shape, an image or a button, and queries nothing.
    pub decorative: bool,
    /// Its own query needs a field that the model lacks.
    pub broken: bool,
    /// What the change under study does to it.
    pub effect: Option<Effect>,
    /// The effect rests on a possible edge.
    pub possible: bool,
}

/// Which sketch stands for a visual.
#[apply(string_enum)]
pub(crate) enum VisualLook {
    Columns,
    Bars,
    Line,
    Pie,
    Dots,
    Map,
    Grid,
    Number,
    Slicer,
    Other,
}

impl VisualLook {
    fn of(visual: &Visual) -> Self {
        const WORDS: &[(VisualLook, &[&str])] = &[
            (VisualLook::Slicer, &["slicer"]),
            (VisualLook::Grid, &["table", "matrix", "treemap"]),
            (VisualLook::Columns, &["column", "waterfall", "ribbon"]),
            (VisualLook::Bars, &["bar", "funnel"]),
            (VisualLook::Line, &["line", "area"]),
            (VisualLook::Pie, &["pie", "donut", "gauge"]),
            (VisualLook::Dots, &["scatter"]),
            (VisualLook::Map, &["map"]),
            (VisualLook::Number, &["card", "kpi"]),
        ];
        let name = visual.type_name().to_lowercase();
        let fitting = WORDS
            .iter()
            .find(|(_, words)| name.split(' ').any(|word| words.contains(&word)));
        fitting.map_or(Self::Other, |(look, _)| *look)
    }
}

impl PageDrawing {
    /// Draws at most `most` visuals: first those that are marked, then those that show data.
    pub(super) fn new(cx: &WorkspaceContext, id: PageId, marks: &Marks, most: usize) -> Self {
        let page = &cx.workspace[id];
        let affected = |visual: VisualId| marks.impact.of(visual.into()).is_some();
        let broken = |visual: VisualId| cx.lineage.fields.is_broken(visual);
        let mut visuals: Vec<_> = cx.workspace.visuals(id).collect();
        let counts =
            |test: &dyn Fn(VisualId) -> bool| visuals.iter().filter(|(id, _)| test(*id)).count();
        let (broken_count, affected_count) = (counts(&broken), counts(&affected));
        visuals.sort_by_key(|(id, visual)| {
            (
                Some(*id) != marks.selected,
                !affected(*id),
                !broken(*id),
                !visual.runs_query(),
            )
        });
        visuals.truncate(most);
        visuals.sort_by(|a, b| {
            a.1.position
                .z
                .total_cmp(&b.1.position.z)
                .then(a.0.cmp(&b.0))
        });
        let (width, height) = size(page);
        let draw = |(id, visual): (VisualId, &Visual)| {
            let found = marks.impact.of(id.into());
            VisualBox {
                object: ObjectRef::new(&cx.lineage.graph, id),
                type_name: visual.type_name(),
                look: VisualLook::of(visual),
                fields: list(visual.wells().map(|well| well.field.short_name()), 4),
                frame: share(visual.position, width, height),
                hidden: visual.hidden,
                decorative: !visual.runs_query(),
                broken: broken(id),
                effect: found.map(|found| found.effect),
                possible: found.is_some_and(|found| !found.reached.certain),
            }
        };
        Self {
            object: ObjectRef::new(&cx.lineage.graph, id),
            report: cx.workspace[id.report].name.clone(),
            kind: page.kind,
            hidden: page.hidden,
            width,
            height,
            visuals: visuals.into_iter().map(draw).collect(),
            total: page.visuals.len(),
            broken: broken_count,
            affected: affected_count,
        }
    }
}

/// What a drawing marks, besides broken and hidden visuals.
pub(super) struct Marks {
    pub impact: Impact,
    pub selected: Option<VisualId>,
}

fn size(page: &Page) -> (f64, f64) {
    let is_sane = |length: f64| (1.0..1e6).contains(&length);
    if is_sane(page.width) && is_sane(page.height) {
        (page.width, page.height)
    } else {
        DEFAULT_SIZE
    }
}

/// A visual that lies off the page is pulled to its edge, so that it can still be seen to exist.
fn share(position: Position, page_width: f64, page_height: f64) -> Frame {
    let span = |start: f64, length: f64, whole: f64| {
        let percent = |value: f64| {
            if value.is_nan() {
                0.0
            } else {
                (value / whole * 100.0) as f32
            }
        };
        let from = percent(start).clamp(0.0, 99.0);
        (
            from,
            percent(start + length).clamp(from + 0.2, 100.0) - from,
        )
    };
    let (x, width) = span(position.x, position.width, page_width);
    let (y, height) = span(position.y, position.height, page_height);
    Frame {
        x,
        y,
        width,
        height,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_box_is_a_share_of_the_page_and_never_leaves_it() {
        let at = |x, width| {
            share(
                Position {
                    x,
                    y: 0.0,
                    z: 0.0,
                    width,
                    height: 100.0,
                },
                1000.0,
                500.0,
            )
        };
        assert_eq!(
            at(250.0, 500.0),
            Frame {
                x: 25.0,
                y: 0.0,
                width: 50.0,
                height: 20.0
            }
        );
        for frame in [
            at(900.0, 500.0),
            at(5000.0, 10.0),
            at(-50.0, -10.0),
            at(f64::NAN, f64::INFINITY),
        ] {
            assert!(
                frame.x >= 0.0 && frame.width > 0.0 && frame.x + frame.width <= 100.0,
                "{frame:?}"
            );
        }
    }
}
