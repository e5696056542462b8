//! Verdicts in words.

use std::cmp::Reverse;

use super::freed::size;
use super::{Ground, Usage};
use crate::lineage::{EdgeKind, Lineage};
use crate::model::{ColumnKind, Object};
use crate::workspace::Workspace;

/// A verdict with all that someone needs in order to act on it.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) struct Judgement {
    pub object: Object,
    pub usage: Usage,
    /// A sentence.
    pub reason: String,
    /// The object that uses or holds it.
    pub because: Option<Object>,
    /// Its own size in memory.
    pub bytes: Option<u64>,
    /// What only this unused object needs, outside itself, and so can go with it.
    pub frees: Vec<Object>,
    /// What deleting an unused object saves, with all that it frees.
    pub saved_bytes: Option<u64>,
    /// What to check before deleting it, as sentences.
    pub cautions: Vec<String>,
}

impl Lineage {
    /// The verdict on an object, explained.
    pub fn judge(&self, workspace: &Workspace, object: Object) -> Option<Judgement> {
        let (usage, (_, ground)) = (self.usage(object)?, self.usages.verdicts[object]);
        let because = match ground {
            Ground::User(other, ..) | Ground::Part(other) | Ground::Feeds(other) => Some(other),
            _ => None,
        };
        let unused = usage == Usage::Unused;
        let mut frees = if unused {
            self.usages.freed.with(object)
        } else {
            Vec::new()
        };
        frees.retain(|freed| self.graph.node(*freed).parent != Some(object));
        let deletable = unused || usage == Usage::UsedByUnused;
        Some(Judgement {
            object,
            usage,
            reason: self.reason(workspace, object, usage, ground),
            because,
            bytes: size(workspace, object),
            frees,
            saved_bytes: self.usages.freed.saved(object).filter(|_| unused),
            cautions: if deletable {
                self.cautions(workspace, object)
            } else {
                Vec::new()
            },
        })
    }

    /// Every object that is not `Used`: unused first, then by size. Auto date tables are left out, and so is
    /// the query of a table, which goes with its table.
    pub fn not_used(&self, workspace: &Workspace) -> Vec<Judgement> {
        const ORDER: [Usage; 4] = [
            Usage::Unused,
            Usage::UsedByUnused,
            Usage::Held,
            Usage::Unknown,
        ];
        let objects = self.graph.nodes().map(|node| node.object).filter(|object| {
            let own_query = matches!(object, Object::Query(query) if query.table().is_some());
            !own_query
                && self.usage(*object) != Some(Usage::Used)
                && !self.is_automatic(workspace, *object)
        });
        let mut judgements: Vec<_> = objects
            .filter_map(|object| self.judge(workspace, object))
            .collect();
        judgements.sort_by_key(|it| {
            (
                ORDER.iter().position(|usage| *usage == it.usage),
                Reverse(it.saved_bytes.or(it.bytes)),
            )
        });
        judgements
    }

    fn reason(
        &self,
        workspace: &Workspace,
        object: Object,
        usage: Usage,
        ground: Ground,
    ) -> String {
        let named = |other| self.graph.describe(other);
        match (usage, ground) {
            (Usage::Unknown, Ground::Itself) => {
                let model = object
                    .model()
                    .or_else(|| workspace.model_of(object.report()?));
                let doubt = model.and_then(|model| self.usages.sights[model.index()].doubt());
                doubt
                    .unwrap_or(
                        "Part of the report could not be read, and that part could hold a use.",
                    )
                    .into()
            }
            (
                Usage::Unknown,
                Ground::User(other, ..) | Ground::Part(other) | Ground::Feeds(other),
            ) => {
                format!(
                    "It is needed by {}, whose own use is unknown.",
                    named(other)
                )
            }
            (Usage::UsedByUnused, Ground::User(user, ..)) => {
                format!(
                    "Only unused objects use it, such as {}. Delete those first.",
                    named(user)
                )
            }
            (_, Ground::User(user, kind, certain)) => self.use_in_words(usage, user, kind, certain),
            (Usage::Used, Ground::Part(part)) => format!("Its {} is used.", named(part)),
            (_, Ground::Part(part)) => format!("Its {} is held.", named(part)),
            (_, Ground::Feeds(query)) => {
                format!(
                    "It feeds {}: disable its load instead of deleting it.",
                    named(query)
                )
            }
            (_, Ground::Kept) => "The configuration keeps it.".into(),
            (_, Ground::Identity) => "Its table needs it as a key or a label for its rows.".into(),
            (_, Ground::Automatic) => "Power BI makes it for auto date/time.".into(),
            (_, Ground::Nothing) if matches!(object, Object::Relationship(_)) => {
                "It is inactive, and no DAX activates it.".into()
            }
            (_, Ground::Nothing) => "Nothing in the open files uses it.".into(),
            (_, Ground::Itself) => match object {
                Object::Relationship(_) => "It is active, so filters pass along it.",
                Object::Measure(_) => "It is the model's default measure.",
                Object::Column(_) => "The engine answers queries from it, as an aggregation.",
                Object::Table(_) => "Its no-selection expression applies to every measure.",
                Object::Query(_) => "A refresh policy runs it.",
                _ => "The service applies it to its members.",
            }
            .into(),
        }
    }

    fn use_in_words(&self, usage: Usage, user: Object, kind: EdgeKind, certain: bool) -> String {
        let named = self.graph.describe(user);
        match kind {
            _ if !certain => format!("Possibly used by {named}."),
            EdgeKind::Relationship if usage == Usage::Held => format!("Held by {named}."),
            EdgeKind::Dormant => format!("Held by {named}, which keeps it for later."),
            EdgeKind::Rows | EdgeKind::Mention => {
                format!("Held by {named}, which reads it from this table's query.")
            }
            EdgeKind::Load => format!("It loads {named}."),
            EdgeKind::SortBy => format!("It sorts {named}."),
            EdgeKind::Parameter => format!("It sets {named}."),
            _ if usage == Usage::Held && self.usage(user) == Some(Usage::Held) => {
                format!("Used by {named}, which is held.")
            }
            _ if usage == Usage::Held => format!("Held by {named}."),
            _ => format!("Used by {named}."),
        }
    }

    fn cautions(&self, workspace: &Workspace, object: Object) -> Vec<String> {
        let mut cautions = Vec::new();
        if let Object::Column(id) = object {
            let table = &workspace[id.table];
            if workspace[id].kind == ColumnKind::CalculatedTable {
                cautions.push(format!(
                    "It cannot be deleted alone: change the DAX of {}.",
                    table.name
                ));
            }
            if workspace[id].kind != ColumnKind::Calculated
                && self.dax.transitions.contains(&id.table)
                && !self.usages.keyed.contains(&id.table)
            {
                cautions.push(format!(
                    "DAX evaluates measures for each row of {}, which has no key. Without this column some rows \
                     may become identical, and results may change.",
                    table.name
                ));
            }
        }
        let roles = self
            .graph
            .users(object)
            .filter(|(_, edge)| edge.kind == EdgeKind::ObjectSecurity);
        cautions.extend(roles.map(|(role, _)| {
            format!(
                "Deleting it changes {}, which hides it.",
                self.graph.describe(role)
            )
        }));
        cautions
    }
}
