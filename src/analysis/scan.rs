//! Scans the stored values, which means reading the files a second time.

use super::{Analysis, Options};
use crate::privacy::{self, values::ValueScan};
use crate::read::FileSource;
use crate::workspace::Workspace;

impl Analysis {
    /// Looks for personal data in the stored values, and checks again. `files` must still hold the
    /// same files. One that cannot be read is a gap.
    pub fn scan_data(&mut self, files: &dyn FileSource) {
        self.scans = scan(files, &self.workspace, &self.options);
        if let Some(baseline) = &mut self.baseline {
            baseline.scans = scan(files, &baseline.workspace, &self.options);
        }
        self.check();
    }

    /// As [`Self::scan_data`], but it fails and changes nothing if a file no longer opens.
    ///
    /// A browser refuses a file that was saved again after it was chosen. The user can choose it
    /// again, so an error serves better than a gap.
    #[cfg(any(test, target_arch = "wasm32"))]
    pub(crate) fn scan_data_if_readable(
        &mut self,
        files: &dyn FileSource,
    ) -> crate::error::Result<()> {
        let models = self.workspace.models.iter();
        for data in models.filter_map(|model| model.data.as_ref()) {
            let first_byte = files
                .open(&data.file)
                .and_then(|mut file| file.read(&mut [0]));
            first_byte.map_err(|error| crate::error::Error::from(error).in_file(&data.file))?;
        }

        self.scan_data(files);
        Ok(())
    }
}

/// One result for each model. A snapshot has no values, but may have kept the results of a scan.
fn scan(
    files: &dyn FileSource,
    workspace: &Workspace,
    options: &Options,
) -> Vec<Option<ValueScan>> {
    let saved = workspace.saved_scans();
    if !saved.is_empty() {
        return saved;
    }

    let on_progress = |progress| options.report(progress);
    workspace
        .models
        .iter()
        .map(|model| privacy::values::scan(files, model, &on_progress))
        .collect()
}
