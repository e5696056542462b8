//! Settings whose value is one keyword from a list. Case does not matter, and the error for a
//! misspelling suggests the nearest keyword.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::service::facts::Capacity;
use crate::text::nearest;

/// A type whose values the file gives by keyword.
pub(super) trait Choice: Copy {
    fn all() -> Vec<Self>;
    /// As the file spells it.
    fn keyword(self) -> &'static str;
    /// As a form shows it.
    fn label(self) -> String;
}

/// Declares an enum whose variants each have a keyword and a label.
macro_rules! choice {
    ($(#[$doc:meta])* $name:ident { $($variant:ident = $keyword:literal, $label:literal;)* }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Serialize)]
        #[cfg_attr(feature = "schema", derive(schemars::JsonSchema))]
        #[cfg_attr(target_arch = "wasm32", derive(tsify::Tsify))]
        pub(crate) enum $name {
            $(#[doc = $label] #[serde(rename = $keyword)] $variant),*
        }

        impl $crate::config::choice::Choice for $name {
            fn all() -> Vec<Self> {
                vec![$(Self::$variant),*]
            }

            fn keyword(self) -> &'static str {
                match self {
                    $(Self::$variant => $keyword),*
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
            fn deserialize<D: serde::Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
                $crate::config::choice::deserialize(input)
            }
        }
    };
}
pub(super) use choice;

/// Reads a keyword. "Public Web" and "public_web" both mean `public-web`.
pub(super) fn deserialize<'de, T: Choice, D: Deserializer<'de>>(input: D) -> Result<T, D::Error> {
    let written = String::deserialize(input)?;
    let keyword = written.trim().replace([' ', '_'], "-");

    let is_meant = |choice: &T| choice.keyword().eq_ignore_ascii_case(&keyword);
    if let Some(choice) = T::all().into_iter().find(is_meant) {
        return Ok(choice);
    }

    let keywords: Vec<&str> = T::all().into_iter().map(T::keyword).collect();
    let hint = match nearest(&keyword, keywords.iter().copied()) {
        Some(near) => format!(" Did you mean \"{near}\"?"),
        None => String::new(),
    };
    Err(serde::de::Error::custom(format!(
        "\"{written}\" is not one of the choices.{hint} Write one of: {}.",
        keywords.join(", ")
    )))
}

impl Choice for Capacity {
    fn all() -> Vec<Self> {
        Self::all().collect()
    }

    fn keyword(self) -> &'static str {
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
        deserialize(deserializer)
    }
}
