//! Where the contents of values are kept, and how values are made and read.
//!
//! A value refers to its contents by id. So it is cheap to copy, and a chain of any length is
//! dropped without recursion.

use std::rc::Rc;
use std::sync::Arc;

use super::dependencies::SetNode;
use super::expression::Frame;
use super::navigation::RowKey;
use super::table::MTable;
use super::value::{MShape, MValue};
use crate::lineage::m::MissingColumn;
use crate::lineage::m::arena::{Arena, arena_id};

arena_id! {
    pub(super) struct TextId;
    pub(super) struct ListId;
    pub(super) struct RecordId;
    /// A table in a query. A table of the model has a `TableId`.
    pub(super) struct MTableId;
    pub(super) struct KeyId;
    pub(super) struct FrameId;
    pub(super) struct SetNodeId;
    pub(super) struct MissingId;
}

/// A field of a record, or a column of a table.
pub(super) type NamedValue = (Arc<str>, MValue);

/// All that the values of one model refer to.
///
/// Texts, lists and records are counted references, so that one can be held while more are added.
#[derive(Default)]
pub(super) struct Arenas {
    pub texts: Arena<TextId, Arc<str>>,
    pub lists: Arena<ListId, Rc<[MValue]>>,
    pub records: Arena<RecordId, Rc<[NamedValue]>>,
    pub tables: Arena<MTableId, MTable>,
    pub keys: Arena<KeyId, RowKey>,
    pub frames: Arena<FrameId, Frame>,
    pub set_nodes: Arena<SetNodeId, SetNode>,
    /// Columns that the formula of a cell lacks. One is reported only if that cell is needed.
    pub missing: Arena<MissingId, MissingColumn>,
}

/// Making values.
impl Arenas {
    pub fn add_text(&mut self, text: impl Into<Arc<str>>) -> TextId {
        self.texts.push(text.into())
    }

    pub fn add_list(&mut self, items: Vec<MValue>) -> ListId {
        self.lists.push(items.into())
    }

    /// A text that depends on nothing.
    pub fn new_text(&mut self, text: impl Into<Arc<str>>) -> MValue {
        MShape::Text(self.add_text(text)).into()
    }

    /// A list that its items flow into.
    pub fn new_list(&mut self, items: Vec<MValue>) -> MValue {
        let list = self.computed_from(&items);
        list.with_shape(MShape::List(self.add_list(items)))
    }

    /// A record that its fields flow into.
    pub fn new_record(&mut self, fields: Vec<NamedValue>) -> MValue {
        let mut record = MValue::OPAQUE;
        for (_, field) in &fields {
            record = self.with_data_dependency(record, *field);
        }
        record.with_shape(MShape::Record(self.records.push(fields.into())))
    }

    /// A value that may be any one of `choices`, and has the dependencies of all.
    pub fn one_of(&mut self, choices: &[MValue]) -> MValue {
        let value = self.computed_from(choices);
        value.with_shape(self.common_shape(choices))
    }

    fn common_shape(&mut self, choices: &[MValue]) -> MShape {
        let may_be_null = choices.iter().any(|choice| choice.shape == MShape::Null);
        let mut others = choices.to_vec();
        others.retain(|choice| !matches!(choice.shape, MShape::Null | MShape::Never));
        others.dedup_by(|a, b| a.shape != MShape::Opaque && self.have_same_shape(*a, *b));

        match others[..] {
            [] if may_be_null => MShape::Null,
            [] => MShape::Never,
            [only] if may_be_null => only.widened().shape,
            [only] => only.shape,
            _ => {
                if others.iter().any(|choice| choice.shape.is_structured()) {
                    MShape::OneOf(self.add_list(others))
                } else if others.iter().all(|choice| choice.shape.is_logical()) {
                    MShape::Logical(None)
                } else {
                    MShape::Opaque
                }
            }
        }
    }
}

/// Reading values.
impl Arenas {
    /// For two constants, this is whether they are equal.
    pub fn have_same_shape(&self, a: MValue, b: MValue) -> bool {
        match (a.shape, b.shape) {
            (MShape::Text(a), MShape::Text(b)) => self.texts[a] == self.texts[b],
            (a, b) => a == b,
        }
    }

    /// A text that is known in full.
    pub fn text(&self, value: MValue) -> Option<Arc<str>> {
        match value.shape {
            MShape::Text(text) => Some(self.texts[text].clone()),
            _ => None,
        }
    }

    /// The items of a list whose items are known.
    pub fn items(&self, value: MValue) -> Option<Rc<[MValue]>> {
        match value.shape {
            MShape::List(list) => Some(self.lists[list].clone()),
            _ => None,
        }
    }

    /// The fields of a record whose fields are known.
    pub fn fields(&self, value: MValue) -> Option<Rc<[NamedValue]>> {
        match value.shape {
            MShape::Record(record) => Some(self.records[record].clone()),
            _ => None,
        }
    }

    /// One field of such a record. Of two with one name the last counts, as after `a & b`.
    pub fn field(&self, record: MValue, name: &str) -> Option<MValue> {
        let fields = self.fields(record)?;
        let (_, value) = fields.iter().rfind(|(known, _)| &**known == name)?;
        Some(*value)
    }

    /// The same for a field that is a text.
    pub fn text_field(&self, record: MValue, name: &str) -> Option<Arc<str>> {
        self.text(self.field(record, name)?)
    }
}
