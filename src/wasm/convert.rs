//! Values and errors across the boundary.

use serde::Serialize;
use serde::de::DeserializeOwned;
use wasm_bindgen::prelude::*;

use crate::error::{Error, ErrorCode};

#[wasm_bindgen(typescript_custom_section)]
const OBJECT_ID: &str = "export type ObjectId = string;";

/// Goes through JSON text, so that a type has one serialiser in the binary and gives the command line's very JSON.
pub(super) fn to_js(value: &impl Serialize) -> Result<JsValue, JsValue> {
    js_sys::JSON::parse(&crate::output::to_compact_json(value))
}

pub(super) fn from_js<T: DeserializeOwned>(value: JsValue) -> Result<T, JsValue> {
    let wrong = |error| {
        Error::new(
            ErrorCode::Usage,
            format!("The argument is not valid: {error}"),
        )
    };
    Ok(serde_wasm_bindgen::from_value(value).map_err(wrong)?)
}

/// A plain `{code, message}`. The worker takes a real `Error` for a crash.
impl From<Error> for JsValue {
    fn from(error: Error) -> Self {
        let thrown = serde_json::json!({ "code": error.code(), "message": error.to_string() });
        to_js(&thrown).unwrap_or_else(|failure| failure)
    }
}

/// What JavaScript threw while a file was read.
pub(super) fn io_error(thrown: JsValue) -> std::io::Error {
    let member = |name: &str| {
        js_sys::Reflect::get(&thrown, &name.into())
            .ok()
            .and_then(|value| value.as_string())
    };
    let missing = member("code").as_deref() == Some("ENOENT");
    let kind = if missing {
        std::io::ErrorKind::NotFound
    } else {
        std::io::ErrorKind::Other
    };
    let message = match member("name").as_deref() {
        Some("NotReadableError" | "NotFoundError") => {
            "it was saved again or moved after it was chosen".to_owned()
        }
        _ => member("message").unwrap_or_default(),
    };
    std::io::Error::new(kind, message)
}
