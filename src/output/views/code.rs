//! Code as lines of styled tokens, so that the page needs neither a lexer nor offsets.

use crate::derive::{apply, json, word};
use crate::model::{Language, ObjectId};

#[apply(json)]
pub(crate) struct CodeView {
    /// Which of its object's expressions this is.
    pub title: String,
    pub language: Language,
    pub lines: Vec<Vec<CodeToken>>,
}

#[apply(json)]
pub(crate) struct CodeToken {
    pub text: String,
    pub style: TokenStyle,
    /// The object that it names.
    pub target: Option<ObjectId>,
}

#[apply(word)]
pub(crate) enum TokenStyle {
    Plain,
    Keyword,
    Function,
    Text,
    Number,
    Comment,
    Reference,
}
