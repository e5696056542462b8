//! The texts of the open files, in the two forms in which they are rewritten.

use std::sync::Arc;

use crate::model::{DaxPart, Language, ModelId, QueryId, ReportId};
use crate::read::Contents;
use crate::syntax::edit::{self, TextEdit};
use crate::syntax::m::flow::Flow;
use crate::workspace::texts::CodeSlot;
use crate::workspace::texts::mutable::{Text, TextVisitor};

/// A text with its name: code that other code refers to, or the value of a setting.
pub(super) struct NamedText<'a> {
    pub name: String,
    pub text: &'a mut String,
}

/// The texts of one model, report or input in which something private may be written.
/// The names in its code refer to code of the same group.
#[derive(Default)]
pub(super) struct TextGroup<'a> {
    pub m: Vec<NamedText<'a>>,
    pub dax: Vec<NamedText<'a>>,
    /// The DAX of calculated tables.
    pub dax_tables: Vec<NamedText<'a>>,
    /// Descriptions, titles, and code that has no parser here.
    pub prose: Vec<&'a mut String>,
    /// Annotations, connection strings, and the parts of an address.
    pub settings: Vec<NamedText<'a>>,
    /// What the engine or a reader says of a fault, which may quote code.
    pub messages: Vec<&'a mut String>,
}

/// A group for each model, report and input, and one for the gaps.
pub(super) fn groups(contents: &mut Contents) -> Vec<TextGroup<'_>> {
    let Contents {
        inputs,
        models,
        reports,
        gaps,
    } = contents;
    let mut groups = Vec::new();
    for (index, model) in (0..).zip(models) {
        groups.push(TextGroup::of(|visitor| {
            visitor.model(ModelId(index), model)
        }));
    }
    for (index, report) in (0..).zip(reports) {
        groups.push(TextGroup::of(|visitor| {
            visitor.report(ReportId(index), report)
        }));
    }
    for input in inputs {
        groups.push(TextGroup::of(|visitor| visitor.input(input)));
    }
    groups.push(TextGroup::of(|visitor| {
        for gap in gaps {
            visitor.gap(gap);
        }
    }));
    groups
}

impl<'a> TextGroup<'a> {
    fn of(walk: impl FnOnce(&mut TextVisitor<'a, '_>)) -> Self {
        let mut group = Self::default();
        let mut shared_queries = Vec::new();
        walk(&mut TextVisitor::new(&mut |text| {
            group.add(text, &mut shared_queries)
        }));

        // Where a shared query and a table have one name, other queries mean the shared one.
        group.m.splice(0..0, shared_queries);
        group
    }

    fn add(&mut self, text: Text<'a>, shared_queries: &mut Vec<NamedText<'a>>) {
        match text {
            // These hold a secret only as a copy of one that is found elsewhere.
            Text::Name(_) | Text::Identity(_) | Text::Path(_) | Text::SharedPath(_) => {}
            Text::Location { key: name, value } | Text::Annotation { name, value } => {
                self.settings.push(NamedText { name, text: value });
            }
            Text::Prose(text) => self.prose.push(text),
            Text::Message(text) => self.messages.push(text),
            Text::Code {
                slot,
                name,
                expression,
            } => {
                let text = TextVisitor::new(&mut |text| self.add(text, shared_queries))
                    .around_code(expression);
                let code = NamedText { name, text };
                match slot {
                    CodeSlot::Query(QueryId::Shared(_)) => shared_queries.push(code),
                    CodeSlot::Query(_) | CodeSlot::Draft(Language::M) => self.m.push(code),
                    CodeSlot::Dax(site) if matches!(site.part, DaxPart::Partition(_)) => {
                        self.dax_tables.push(code);
                    }
                    CodeSlot::Dax(_) | CodeSlot::Draft(Language::Dax) => self.dax.push(code),
                    CodeSlot::NativeQuery | CodeSlot::Draft(Language::Tmdl | Language::Sql) => {
                        self.prose.push(code.text);
                    }
                }
            }
        }
    }
}

/// The definitions and uses in the M of a group. Its documents are the items of `queries`.
pub(super) fn flow<'a>(queries: &'a [NamedText]) -> Flow<'a> {
    Flow::new(
        queries
            .iter()
            .map(|query| (query.name.as_str(), query.text.as_str())),
    )
}

/// Applies to each text the edits at its position.
pub(super) fn apply_edits(texts: &mut [NamedText], edits: Vec<Vec<TextEdit>>) {
    for (named, edits) in texts.iter_mut().zip(edits) {
        edit::apply_in_place(named.text, edits);
    }
}

/// What [`rewrite_all`] is handing over.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// The path of an open file or folder.
    Path,
    Other,
}

/// Lets `rewrite` change every text in place. Names are included, so that a name and the code
/// that uses it change together.
pub(super) fn rewrite_all(contents: &mut Contents, rewrite: &mut dyn FnMut(&mut String, Role)) {
    TextVisitor::new(&mut |text| rewrite_one(text, rewrite)).contents(contents);
}

fn rewrite_one(text: Text, rewrite: &mut dyn FnMut(&mut String, Role)) {
    match text {
        Text::Name(text)
        | Text::Identity(text)
        | Text::Location { value: text, .. }
        | Text::Annotation { value: text, .. }
        | Text::Prose(text)
        | Text::Message(text) => rewrite(text, Role::Other),
        Text::Path(path) => rewrite(path, Role::Path),
        Text::SharedPath(shared) => {
            let mut path = shared.to_string();
            rewrite(&mut path, Role::Path);
            if path != **shared {
                *shared = Arc::from(path);
            }
        }
        Text::Code { expression, .. } => {
            let mut others = Vec::new();
            let code = TextVisitor::new(&mut |text| others.push(text)).around_code(expression);
            rewrite(code, Role::Other);
            for other in others {
                rewrite_one(other, rewrite);
            }
        }
    }
}
