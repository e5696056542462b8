//! Actions, tooltips and navigators that are in force. Those switched off keep old targets, which mean nothing.

use super::formatting::{Object, Property};
use super::visual::Body;
use crate::model::{Link, LinkKind};

/// Only a visual with data points shows a tooltip for them, whatever was copied into its formatting.
pub(super) fn of(body: Body, has_data_points: bool) -> Vec<Link> {
    let has_help_icon = body
        .container("visualHeader")
        .get("showTooltipButton")
        .flag()
        == Some(true);
    let links = [
        action(body.container("visualLink")),
        navigator(body),
        tooltip(body.container("visualTooltip")).filter(|_| has_data_points),
        tooltip(body.container("visualHeaderTooltip")).filter(|_| has_help_icon),
    ];
    links.into_iter().flatten().collect()
}

fn action(link: Object) -> Option<Link> {
    link.get("show").flag().filter(|shown| *shown)?;
    match link.get("type").text()?.as_str() {
        "Bookmark" => to(LinkKind::Bookmark, link.get("bookmark")),
        "PageNavigation" => to(LinkKind::Page, link.get("navigationSection")),
        "Drillthrough" => to(LinkKind::Drillthrough, link.get("drillthroughSection")),
        "Qna" => Some(Link {
            kind: LinkKind::Qna,
            target: None,
        }),
        _ => None,
    }
}

fn tooltip(tooltip: Object) -> Option<Link> {
    let is_off = ["show", "showCanvasTooltip"]
        .iter()
        .any(|switch| tooltip.get(switch).flag() == Some(false));
    if is_off
        || tooltip
            .get("type")
            .text()
            .is_some_and(|kind| kind == "Default")
    {
        return None;
    }
    to(LinkKind::Tooltip, tooltip.get("section"))
}

fn navigator(body: Body) -> Option<Link> {
    match body.visual_type() {
        "pageNavigator" => Some(Link {
            kind: LinkKind::PageNavigator,
            target: None,
        }),
        "bookmarkNavigator" => {
            let target = named(body.object("bookmarks").get("bookmarkGroup"));
            Some(Link {
                kind: LinkKind::BookmarkNavigator,
                target,
            })
        }
        _ => None,
    }
}

fn to(kind: LinkKind, property: Property) -> Option<Link> {
    let target = named(property);
    (target.is_some() || property.is_computed()).then_some(Link { kind, target })
}

/// The choices "Auto" and "None" are stored where a name would be.
fn named(property: Property) -> Option<String> {
    property
        .text()
        .filter(|name| !name.starts_with("___") && !name.eq_ignore_ascii_case("none"))
}
