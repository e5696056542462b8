//! Report features.

mod alt_text_missing;
mod bing_map_deprecated;
mod custom_visual_may_be_blocked;
mod navigation_target_missing;
pub(super) mod places;
mod qna_visual_retiring;
mod script_visual_retiring;
mod tooltip_page_visible;
mod visual_not_exportable;

use super::Check;

pub(super) const CHECKS: &[Check] = &[
    qna_visual_retiring::CHECK,
    script_visual_retiring::CHECK,
    bing_map_deprecated::CHECK,
    custom_visual_may_be_blocked::CHECK,
    visual_not_exportable::CHECK,
    navigation_target_missing::CHECK,
    tooltip_page_visible::CHECK,
    alt_text_missing::CHECK,
];
