//! The engine for Node: the library's `Session`, and the command line.
#![cfg(target_arch = "wasm32")]

use js_sys::Function;
use pbix_preflight::Disk;
use wasm_bindgen::prelude::*;

/// Runs one command line, given without the program's name.
#[wasm_bindgen(
    js_name = runCommand,
    unchecked_return_type = "{ stdout: string; stderr: string; code: number }"
)]
pub fn run_command(
    args: Vec<String>,
    disk: Disk,
    #[wasm_bindgen(unchecked_param_type = "(path: string, text: string) => void")] save: Function,
    colour: bool,
) -> Result<JsValue, JsValue> {
    pbix_preflight::run_in_node(args, disk, save, colour)
}
