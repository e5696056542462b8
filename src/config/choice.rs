//! Values that are one word from a list. They are read in any case, and a slip gets the nearest word.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::service::facts::Capacity;
use crate::text::nearest;

pub(super) trait Choice: Copy {
    fn all() -> Vec<Self>;
    /// As the file spells it.
    fn word(self) -> &'static str;
    /// As a form shows it.
    fn label(self) -> String;
}

/// Declares an enum whose variants each have a word and a label.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $word:literal, $label:literal;)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        pub(crate) enum $name {
            $(#[doc = $label] #[serde(rename = $word)] $variant),*
        }

        impl $crate::config::choice::Choice for $name {
            fn all() -> Vec<Self> {
                vec![$(Self::$variant),*]
            }

            fn word(self) -> &'static str {
                match self {
                    $(Self::$variant => $word),*
                }
            }

            fn label(self) -> String {
                self.to_string()
            }
        }

        /// Its label.
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                f.write_str(match self {
                    $(Self::$variant => $label),*
                })
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                $crate::config::choice::read(deserializer)
            }
        }
    };
}
pub(super) use choice;

pub(super) fn read<'de, T: Choice, D: Deserializer<'de>>(deserializer: D) -> Result<T, D::Error> {
    let written = String::deserialize(deserializer)?;
    let word = written.trim().replace([' ', '_'], "-");
    let all = T::all();
    all.iter()
        .copied()
        .find(|choice| choice.word().eq_ignore_ascii_case(&word))
        .ok_or_else(|| {
            let words: Vec<&str> = all.iter().map(|choice| choice.word()).collect();
            let hint = nearest(&word, words.iter().copied())
                .map(|word| format!(" Did you mean \"{word}\"?"));
            serde::de::Error::custom(format!(
                "\"{written}\" is not one of the choices.{} Write one of: {}.",
                hint.unwrap_or_default(),
                words.join(", ")
            ))
        })
}

impl Choice for Capacity {
    fn all() -> Vec<Self> {
        Self::all().collect()
    }

    fn word(self) -> &'static str {
        self.word()
    }

    fn label(self) -> String {
        if self == Self::Shared {
            "Shared (Pro)".into()
        } else {
            self.to_string()
        }
    }
}

impl Serialize for Capacity {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.word())
    }
}

impl<'de> Deserialize<'de> for Capacity {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        read(deserializer)
    }
}
