//! The questions of the profile, as the page needs them to draw a form.

use super::Question;
use super::choice::Choice;
use crate::derive::{apply, json_output};

#[apply(json_output)]
pub(crate) struct FormQuestion {
    pub key: Question,
    /// The heading that it stands under.
    pub group: &'static str,
    pub wording: &'static str,
    pub answer: FormAnswer,
}

/// How a question is answered.
#[apply(json_output)]
#[serde(tag = "kind")]
pub(crate) enum FormAnswer {
    Choice { choices: Vec<FormChoice> },
    YesNo,
    Number,
    Text,
    List,
}

#[apply(json_output)]
pub(crate) struct FormChoice {
    /// As the file spells it.
    pub value: &'static str,
    pub label: String,
}

/// The type of an answer, which decides the control that asks for it.
pub(super) trait Answer {
    fn form() -> FormAnswer;
}

impl<T: Choice> Answer for T {
    fn form() -> FormAnswer {
        let describe = |choice: T| FormChoice {
            value: choice.keyword(),
            label: choice.label(),
        };
        FormAnswer::Choice {
            choices: T::all().into_iter().map(describe).collect(),
        }
    }
}

impl Answer for bool {
    fn form() -> FormAnswer {
        FormAnswer::YesNo
    }
}

impl Answer for u32 {
    fn form() -> FormAnswer {
        FormAnswer::Number
    }
}

impl Answer for String {
    fn form() -> FormAnswer {
        FormAnswer::Text
    }
}

impl Answer for Vec<String> {
    fn form() -> FormAnswer {
        FormAnswer::List
    }
}
