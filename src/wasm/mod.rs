//! The engine as JavaScript sees it: the only code that knows `JsValue`. `www/engine` wraps it; it is not public.

mod command;
mod convert;
mod disk;
mod files;
mod ranges;
mod session;
mod views;

use session::Session;
