//! One analysis, held in a worker. Each method takes at most one argument, as `www/engine/client.ts` expects.

use js_sys::Function;
use wasm_bindgen::prelude::*;

use super::convert::{from_js, to_js};
use super::disk::Disk;
use super::files::{FileRef, Files};
use crate::analysis::{Analysis, Options};
use crate::derive::{apply, json_input};
use crate::error::{Error, ErrorCode};
use crate::output::{ExportFormat, ExportOptions, to_compact_json};
use crate::read::FileSource;

#[derive(serde::Deserialize, tsify::Tsify)]
struct OpenRequest {
    files: Vec<FileRef>,
    #[serde(default)]
    baseline: Vec<FileRef>,
    #[tsify(optional)]
    config: Option<String>,
    #[tsify(optional)]
    today: Option<String>,
    #[tsify(optional)]
    stage: Option<String>,
    #[tsify(optional)]
    verify: Option<bool>,
}

#[apply(json_input)]
struct ExportRequest {
    format: ExportFormat,
    #[tsify(optional)]
    object: Option<String>,
    #[tsify(optional)]
    anonymous: Option<bool>,
}

#[wasm_bindgen]
pub struct Session {
    on_progress: Function,
    disk: Option<Disk>,
    files: Files,
    analysis: Option<Analysis>,
}

impl Session {
    pub(super) fn analysis(&self) -> Result<&Analysis, Error> {
        self.analysis.as_ref().ok_or_else(not_open)
    }

    pub(super) fn analysis_mut(&mut self) -> Result<&mut Analysis, Error> {
        self.analysis.as_mut().ok_or_else(not_open)
    }

    pub(super) fn files(&self) -> &dyn FileSource {
        &self.files
    }
}

fn not_open() -> Error {
    Error::new(ErrorCode::Usage, "No file is open. Open one first.")
}

#[wasm_bindgen]
impl Session {
    #[wasm_bindgen(constructor)]
    pub fn new(
        #[wasm_bindgen(unchecked_param_type = "(progress: Progress) => void")]
        on_progress: Function,
        disk: Option<Disk>,
    ) -> Self {
        Self {
            on_progress,
            disk,
            files: Files::default(),
            analysis: None,
        }
    }

    /// Reads and checks files, in place of any that are open.
    pub fn open(
        &mut self,
        #[wasm_bindgen(unchecked_param_type = "OpenRequest")] request: JsValue,
    ) -> Result<(), JsValue> {
        let OpenRequest {
            files: given,
            baseline,
            config,
            today,
            stage,
            verify,
        } = from_js(request)?;
        let mut files = Files::new(self.disk.as_ref());
        let paths = files.add(given);
        let listen = self.on_progress.clone();
        let mut options = Options::new()
            .baseline(files.add(baseline))
            .verify(verify.unwrap_or_default())
            .on_progress(move |progress| {
                // Progress is a courtesy: a listener that throws does not stop the work.
                let _ =
                    to_js(&progress).and_then(|progress| listen.call1(&JsValue::NULL, &progress));
            });
        (options.config, options.today, options.stage) = (config, today, stage);
        self.analysis = Some(Analysis::open(&files, &paths, &options)?);
        self.files = files;
        Ok(())
    }

    /// Applies the text of a `preflight.toml`, without reading the files again.
    pub fn configure(&mut self, toml: &str) -> Result<(), JsValue> {
        Ok(self.analysis_mut()?.configure(toml)?)
    }

    /// Rehearses another stage of the pipeline, or none.
    #[wasm_bindgen(js_name = setStage)]
    pub fn set_stage(&mut self, name: Option<String>) -> Result<(), JsValue> {
        Ok(self.analysis_mut()?.set_stage(name)?)
    }

    /// Looks for personal data in the stored values, and checks again.
    pub fn scan(&mut self) -> Result<(), JsValue> {
        let analysis = self.analysis.as_mut().ok_or_else(not_open)?;
        Ok(analysis.scan_data_if_readable(&self.files)?)
    }

    #[wasm_bindgen(unchecked_return_type = "SummaryDocument")]
    pub fn summary(&self) -> Result<JsValue, JsValue> {
        to_js(&self.analysis()?.summary())
    }

    /// As JSON text, which crosses to the page much faster than so many objects.
    pub fn inspect(&self) -> Result<String, JsValue> {
        Ok(to_compact_json(&self.analysis()?.inspect()))
    }

    #[wasm_bindgen(unchecked_return_type = "ImpactDocument")]
    pub fn impact(&self, name: &str) -> Result<JsValue, JsValue> {
        to_js(&self.analysis()?.impact(name)?)
    }

    pub fn export(
        &self,
        #[wasm_bindgen(unchecked_param_type = "ExportRequest")] request: JsValue,
    ) -> Result<String, JsValue> {
        let ExportRequest {
            format,
            object,
            anonymous,
        } = from_js(request)?;
        Ok(self.analysis()?.export(
            format,
            &ExportOptions {
                object,
                anonymous: anonymous.unwrap_or_default(),
            },
        )?)
    }
}
