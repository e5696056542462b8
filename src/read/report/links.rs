//! The actions, tooltips and navigators of a visual that are switched on. One that is off keeps its
//! old target, which means nothing.

use super::formatting::{FormatObject, FormatProperty};
use super::visual::VisualBody;
use crate::model::{Link, LinkKind};

/// The links of a visual. Only one with data points shows a tooltip for them, whatever has been
/// copied into its formatting.
pub(super) fn of(body: VisualBody, has_data_points: bool) -> Vec<Link> {
    let mut links = Vec::new();
    links.extend(action(body.container("visualLink")));
    links.extend(navigator(body));

    if has_data_points {
        links.extend(tooltip(body.container("visualTooltip")));
    }
    if body
        .container("visualHeader")
        .get("showTooltipButton")
        .is_true()
    {
        links.extend(tooltip(body.container("visualHeaderTooltip")));
    }
    links
}

fn action(link: FormatObject) -> Option<Link> {
    if !link.get("show").is_true() {
        return None;
    }
    match link.get("type").text()?.as_str() {
        "Bookmark" => link_to(LinkKind::Bookmark, link.get("bookmark")),
        "PageNavigation" => link_to(LinkKind::Page, link.get("navigationSection")),
        "Drillthrough" => link_to(LinkKind::Drillthrough, link.get("drillthroughSection")),
        "Qna" => Some(Link {
            kind: LinkKind::Qna,
            target: None,
        }),
        _ => None,
    }
}

fn tooltip(tooltip: FormatObject) -> Option<Link> {
    let is_off = ["show", "showCanvasTooltip"]
        .iter()
        .any(|switch| tooltip.get(switch).flag() == Some(false));
    let is_default = tooltip.get("type").text().as_deref() == Some("Default");
    if is_off || is_default {
        return None;
    }

    link_to(LinkKind::Tooltip, tooltip.get("section"))
}

fn navigator(body: VisualBody) -> Option<Link> {
    match body.visual_type() {
        "pageNavigator" => Some(Link {
            kind: LinkKind::PageNavigator,
            target: None,
        }),
        "bookmarkNavigator" => {
            let target = target_name(body.object("bookmarks").get("bookmarkGroup"));
            Some(Link {
                kind: LinkKind::BookmarkNavigator,
                target,
            })
        }
        _ => None,
    }
}

/// A link to what `property` names. If a measure gives the name, the link has no known target.
fn link_to(kind: LinkKind, property: FormatProperty) -> Option<Link> {
    let target = target_name(property);
    (target.is_some() || property.is_computed()).then_some(Link { kind, target })
}

/// The choices "Auto" and "None" are stored where a name would be.
fn target_name(property: FormatProperty) -> Option<String> {
    property
        .text()
        .filter(|name| !name.starts_with("___") && !name.eq_ignore_ascii_case("none"))
}
