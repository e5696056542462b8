//! Finds what the mapping to the model loses. An unknown key alone is no loss, since each release
//! of Power BI adds some. A lost object is one, and so is code that may use a field.

use super::node::TomNode;
use super::tmdl::NAMELESS_OBJECTS;
use crate::model::GapScope;

/// The keys of the named objects whose `expression` the mapping reads. It also reads that of each
/// of the [`NAMELESS_OBJECTS`].
const EXPRESSION_OWNERS: &[&str] = &[
    "columns",
    "measures",
    "expressions",
    "functions",
    "calculationItems",
];

/// The other keys with code that the mapping reads.
const EXPRESSION_KEYS: &[&str] = &[
    "filterExpression",
    "targetExpression",
    "statusExpression",
    "trendExpression",
    "sourceExpression",
    "pollingExpression",
];

/// Something in a definition that the model lacks.
pub(super) struct Loss {
    pub scope: GapScope,
    /// The cause, then the remedy.
    pub reason: String,
}

/// Calls `report` with each node of a database in which something is lost.
pub(super) fn visit(database: &TomNode, mut report: impl FnMut(&TomNode, Loss)) {
    let mut pending = vec![database];
    while let Some(owner) = pending.pop() {
        for node in &owner.children {
            if let Some(loss) = lost_object(owner, node).or_else(|| lost_code(owner, node)) {
                report(node, loss);
            }
        }

        // What annotations and extended properties hold is the author's own data.
        let is_searched = |node: &&TomNode| {
            !node.children.is_empty() && !node.has_key_in(&["annotations", "extendedProperties"])
        };
        pending.extend(owner.children.iter().rev().filter(is_searched));
    }
}

fn lost_object(owner: &TomNode, node: &TomNode) -> Option<Loss> {
    let is_field = node.has_key_in(&["columns", "measures", "hierarchies"]);
    let needs_name = node.has_key("tables") || (is_field && owner.has_key("tables"));

    let fault = if owner.has_key("model") && (is_field || node.has_key("partitions")) {
        "stands outside any table"
    } else if needs_name && node.child("name").is_none() && !node.has_value("type", "rowNumber") {
        "has no name"
    } else {
        return None;
    };

    let reason = format!(
        "One of the {} {fault}. Repair it, or save the model again.",
        node.key
    );
    Some(Loss {
        scope: GapScope::Model,
        reason,
    })
}

fn lost_code(owner: &TomNode, node: &TomNode) -> Option<Loss> {
    let is_read = owner.has_key_in(EXPRESSION_OWNERS) || owner.has_key_in(NAMELESS_OBJECTS);
    let unknown_key = if node.has_key("expression") && !is_read {
        owner.key
    } else if node.key.ends_with("Expression")
        && !node.has_key("expression")
        && !node.has_key_in(EXPRESSION_KEYS)
    {
        node.key
    } else {
        return None;
    };

    // A reference to a field has brackets, but so may JSON.
    let may_use_fields = node.text.contains('[') && !node.text.starts_with('{');
    if !may_use_fields {
        return None;
    }

    let reason = format!(
        "This version cannot read `{unknown_key}`, whose code may use fields. \
         Update pbix-preflight."
    );
    Some(Loss {
        scope: GapScope::Dax,
        reason,
    })
}
