//! The open files with all that is worked out from them.

mod objects;
mod options;
mod share;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests;

pub use options::Options;

use crate::checks::{self, Outcome, Verdict, WorkspaceContext};
use crate::config::{Config, Keep};
use crate::diff::{Baseline, Version};
use crate::error::{Error, ErrorCode, Result};
use crate::lineage::Lineage;

use crate::privacy::{self, values::ValueScan};
use crate::publish::stage::Pipeline;
use crate::read::{Contents, FileSource, Phase};
use crate::service::facts::Date;

use crate::workspace::{PairingChoice, Workspace};

/// Some Power BI files, read and checked as one workspace. It holds no file open.
pub struct Analysis {
    pub(crate) workspace: Workspace,
    pub(crate) lineage: Lineage,
    /// As the user wrote it.
    pub(crate) config: Config,
    pub(crate) outcome: Outcome,
    pub(crate) baseline: Option<Baseline>,
    /// One for each model once values are scanned.
    pub(crate) scans: Vec<Option<ValueScan>>,
    pub(crate) today: Date,
    pipeline: Pipeline,
    staged: Option<Box<Staged>>,
    options: Options,
}

/// What differs while the analysis is of one stage of a pipeline.
struct Staged {
    /// With that stage's profile.
    config: Config,
    /// The open files and the published version before its rules, to start again from.
    as_read: (Contents, Option<Contents>),
}

impl Analysis {
    /// Reads and checks files and project folders. It fails only if none can be opened, or an option is wrong;
    /// whatever else cannot be read is a gap in the result.
    pub fn open(
        files: &dyn FileSource,
        paths: &[impl AsRef<str>],
        options: &Options,
    ) -> Result<Self> {
        let config = options
            .config
            .as_deref()
            .map(parse_config)
            .transpose()?
            .unwrap_or_default();
        let paths: Vec<String> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
        Self::open_configured(files, &paths, options, config)
    }

    pub(crate) fn open_configured(
        files: &dyn FileSource,
        paths: &[String],
        options: &Options,
        config: Config,
    ) -> Result<Self> {
        let today = options
            .today
            .as_deref()
            .map_or_else(|| Ok(today()), parse_day)?;
        let stage = options.stage_in(&config)?;
        let contents = options.read(files, paths)?;
        let published = if options.baseline.is_empty() {
            None
        } else {
            Some(options.read(files, &options.baseline)?)
        };
        let config = match contents
            .inputs
            .iter()
            .find_map(|input| input.saved.as_ref())
        {
            Some(saved) if config == Config::default() => parse_config(&saved.config)?,
            _ => config,
        };
        let mut analysis =
            Self::unchecked(contents, published, config, stage, today, options.clone());
        analysis.check_chosen_model()?;
        if options.scan_data {
            analysis.scan_data(files);
        } else {
            analysis.check();
        }
        Ok(analysis)
    }

    fn unchecked(
        contents: Contents,
        published: Option<Contents>,
        config: Config,
        stage: Option<usize>,
        today: Date,
        options: Options,
    ) -> Self {
        options.begin(Phase::Lineage);
        let staged = stage.map(|stage| {
            Box::new(Staged {
                config: config.in_stage(stage),
                as_read: (contents.clone(), published.clone()),
            })
        });
        let keep = kept(&config, &options);
        let trace = |contents| {
            let mut workspace = Workspace::new(contents, &pairings(&config));
            let mut lineage = Lineage::new(&workspace, &keep);
            let mut pipeline = Pipeline::rehearse(&workspace, &lineage, &config);
            if let Some(stage) = stage {
                workspace = pipeline.enter(stage, &workspace, &lineage, &config);
                lineage = Lineage::new(&workspace, &keep);
            }
            (workspace, lineage, pipeline)
        };
        let (workspace, lineage, mut pipeline) = trace(contents);
        let baseline = published
            .map(trace)
            .map(|(old, old_lineage, old_pipeline)| {
                pipeline.published = Some(Box::new(old_pipeline));
                Baseline::new(
                    old,
                    old_lineage,
                    Version {
                        workspace: &workspace,
                        lineage: &lineage,
                    },
                )
            });
        Self {
            scans: workspace.saved_scans(),
            workspace,
            lineage,
            config,
            outcome: Outcome::default(),
            baseline,
            today,
            pipeline,
            staged,
            options,
        }
    }

    /// Applies another `preflight.toml`, without reading the files again.
    pub fn configure(&mut self, toml: &str) -> Result<()> {
        self.set_config(parse_config(toml)?)
    }

    /// Rehearses another stage of the pipeline, or none.
    #[cfg(target_arch = "wasm32")]
    pub(crate) fn set_stage(&mut self, name: Option<String>) -> Result<()> {
        let options = Options {
            stage: name,
            ..self.options.clone()
        };
        options.stage_in(&self.config)?;
        self.options = options;
        self.set_config(self.config.clone())
    }

    /// Does again only what the change touches: for a new profile, that is the checks alone.
    pub(crate) fn set_config(&mut self, config: Config) -> Result<()> {
        let stage = self.options.stage_in(&config)?;
        if config.pair != self.config.pair
            || stage != self.pipeline.current
            || !config.has_rules_of(&self.config)
        {
            let scans = std::mem::take(&mut self.scans);
            let (contents, published) = self
                .staged
                .take()
                .map(|staged| staged.as_read)
                .unwrap_or_else(|| {
                    let published = self
                        .baseline
                        .as_mut()
                        .map(|baseline| contents_of(&mut baseline.workspace));
                    (contents_of(&mut self.workspace), published)
                });
            *self = Self {
                scans,
                ..Self::unchecked(
                    contents,
                    published,
                    config,
                    stage,
                    self.today,
                    self.options.clone(),
                )
            };
        } else {
            if config.keep != self.config.keep {
                let keep = kept(&config, &self.options);
                self.lineage.keep(&self.workspace, &keep);
                if let Some(baseline) = &mut self.baseline {
                    baseline.lineage.keep(&baseline.workspace, &keep);
                }
            }
            self.pipeline.answer(&config);
            if let Some((staged, stage)) = self.staged.as_mut().zip(stage) {
                staged.config = config.in_stage(stage);
            }
            self.config = config;
        }
        self.check();
        Ok(())
    }

    /// Looks for personal data in the stored values, and checks again. `files` must still hold the same files.
    pub fn scan_data(&mut self, files: &dyn FileSource) {
        let progress = |progress| self.options.report(progress);
        let scan = |workspace: &Workspace| match workspace.saved_scans() {
            saved if !saved.is_empty() => saved,
            _ => workspace
                .models
                .iter()
                .map(|model| privacy::values::scan(files, model, &progress))
                .collect(),
        };
        self.scans = scan(&self.workspace);
        if let Some(baseline) = &mut self.baseline {
            baseline.scans = scan(&baseline.workspace);
        }
        self.check();
    }

    fn check(&mut self) {
        self.options.begin(Phase::Checks);
        self.outcome = checks::run(&self.context(), checks::all().map(|(_, check)| check));
    }

    pub(crate) fn context(&self) -> WorkspaceContext<'_> {
        WorkspaceContext {
            workspace: &self.workspace,
            lineage: &self.lineage,
            config: self
                .staged
                .as_ref()
                .map_or(&self.config, |staged| &staged.config),
            pipeline: &self.pipeline,
            today: self.today,
            baseline: self.baseline.as_ref(),
            scans: &self.scans,
        }
    }

    /// Whether the files can be published.
    pub fn verdict(&self) -> Verdict {
        self.outcome.verdict(&self.context())
    }
}

fn parse_config(toml: &str) -> Result<Config> {
    Config::parse(toml, &checks::ids()).map_err(|error| error.in_file("preflight.toml"))
}

fn parse_day(day: &str) -> Result<Date> {
    Date::parse(day).ok_or_else(|| {
        Error::new(
            ErrorCode::Usage,
            format!("{day} is not a date. Write it as YYYY-MM-DD."),
        )
    })
}

fn today() -> Date {
    #[cfg(target_arch = "wasm32")]
    let seconds = (js_sys::Date::now() / 1000.0) as u64;
    #[cfg(not(target_arch = "wasm32"))]
    let seconds = std::time::UNIX_EPOCH
        .elapsed()
        .unwrap_or_default()
        .as_secs();
    Date::from_unix_days((seconds / 86_400) as i64)
}

fn pairings(config: &Config) -> Vec<PairingChoice> {
    config
        .pair
        .iter()
        .map(|pair| PairingChoice {
            report: pair.report.clone(),
            model: pair.model.clone(),
        })
        .collect()
}

fn kept(config: &Config, options: &Options) -> Vec<Keep> {
    let from_options = options.keep.iter().map(|name| Keep::named(name));
    config.keep.iter().cloned().chain(from_options).collect()
}

fn contents_of(workspace: &mut Workspace) -> Contents {
    std::mem::take(workspace).into_contents()
}
