//! The command line in Node.

use std::io;

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::convert::{io_error, to_js};
use super::disk::Disk;
use crate::command::{self, Host};
use crate::read::{EntryKind, FileSource, ReadSeek};

struct Node {
    disk: Disk,
    save: Function,
    colour: bool,
}

/// Runs one command line, given without the program's name.
#[wasm_bindgen(js_name = runCommand, unchecked_return_type = "{ stdout: string; stderr: string; code: number }")]
pub fn run_command(
    args: Vec<String>,
    disk: Disk,
    #[wasm_bindgen(unchecked_param_type = "(path: string, text: string) => void")] save: Function,
    colour: bool,
) -> Result<JsValue, JsValue> {
    let printed = command::run(&Node { disk, save, colour }, args);
    to_js(
        &serde_json::json!({ "stdout": printed.stdout, "stderr": printed.stderr, "code": printed.exit as u8 }),
    )
}

impl Host for Node {
    fn is_windows(&self) -> bool {
        self.disk.is_windows()
    }

    fn canonical(&self, path: &str) -> io::Result<String> {
        self.disk.canonical(path)
    }

    fn save(&self, path: &str, text: &str) -> io::Result<()> {
        self.save
            .call2(&JsValue::NULL, &path.into(), &text.into())
            .map(drop)
            .map_err(io_error)
    }

    fn colour(&self) -> bool {
        self.colour
    }
}

impl FileSource for Node {
    fn kind(&self, path: &str) -> io::Result<EntryKind> {
        self.disk.kind(path)
    }

    fn list(&self, folder: &str) -> io::Result<Vec<(String, EntryKind)>> {
        self.disk.list(folder)
    }

    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + '_>> {
        self.disk.open(path)
    }
}
