//! `pbix-preflight-bindgen WASM FOLDER [--keep-names]` writes the module, its JavaScript bindings
//! and their types to the folder, as `engine_bg.wasm`, `engine.js` and `engine.d.ts`.
//!
//! It stands in for `wasm-bindgen --target web`, which takes minutes to build because it comes
//! with a test runner, a web server and a TLS client.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let (wasm, folder, keep_names) = match args.as_slice() {
        [wasm, folder] => (wasm, folder, false),
        [wasm, folder, flag] if flag == "--keep-names" => (wasm, folder, true),
        _ => bail!("usage: pbix-preflight-bindgen WASM FOLDER [--keep-names]"),
    };

    Bindgen::new()
        .input_path(wasm)
        .out_name("engine")
        .web(true)?
        .typescript(true)
        .omit_default_module_path(true)
        .demangle(keep_names)
        .remove_name_section(!keep_names)
        .remove_producers_section(true)
        .generate(folder)
}
