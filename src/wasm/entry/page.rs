//! The engine for browsers: the library's `Session`, and nothing else.
//!
//! Nothing here calls the command line, so the linker leaves it out.
#![cfg(target_arch = "wasm32")]

use pbix_preflight as _;
