//! The open files with all that is worked out from them.

use std::sync::Arc;

use crate::checks::{self, Context, Outcome, Verdict};
use crate::config::Config;
use crate::diff::Baseline;
use crate::error::{Error, ErrorCode, Result};
use crate::lineage::Lineage;
use crate::model::Object;
use crate::privacy::{self, values::ValueScan};
use crate::publish::stage::Pipeline;
use crate::read::{self, Contents, FileSource, Phase, Progress, ReadOptions};
use crate::service::facts::Date;
use crate::text::{list, nearest};
use crate::workspace::{PairingChoice, Workspace};

/// How to open files. Everything is optional.
#[derive(Clone, Default)]
#[must_use]
pub struct Options {
    pub(crate) config: Option<String>,
    pub(crate) baseline: Vec<String>,
    pub(crate) keep: Vec<String>,
    pub(crate) today: Option<String>,
    pub(crate) stage: Option<String>,
    scan_data: bool,
    verify: bool,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Options {
    /// The defaults.
    pub fn new() -> Self {
        Self::default()
    }

    /// The text of a `preflight.toml`.
    pub fn config(self, toml: impl Into<String>) -> Self {
        Self { config: Some(toml.into()), ..self }
    }

    /// The paths of the published version, in the same file source.
    pub fn baseline(self, paths: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { baseline: paths.into_iter().map(Into::into).collect(), ..self }
    }

    /// Objects that are used from outside the open reports, and so are never called unused.
    pub fn keep(self, names: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self { keep: names.into_iter().map(Into::into).collect(), ..self }
    }

    /// The day for checks with a date, as `YYYY-MM-DD`. By default it is today, in UTC.
    pub fn today(self, day: impl Into<String>) -> Self {
        Self { today: Some(day.into()), ..self }
    }

    /// The pipeline stage of the configuration whose rules and profile apply.
    pub fn stage(self, name: impl Into<String>) -> Self {
        Self { stage: Some(name.into()), ..self }
    }

    /// Whether to look for personal data in the stored values.
    pub fn scan_data(self, scan_data: bool) -> Self {
        Self { scan_data, ..self }
    }

    /// Whether to read large models to their end, so that their checksums are verified.
    pub fn verify(self, verify: bool) -> Self {
        Self { verify, ..self }
    }

    /// A function that hears how far the work has come.
    pub fn on_progress(self, listen: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self { progress: Some(Arc::new(listen)), ..self }
    }

    fn stage_in(&self, config: &Config) -> Result<Option<usize>> {
        self.stage.as_deref().map(|name| config.stage_named(name)).transpose()
    }

    fn report(&self, progress: Progress) {
        if let Some(listen) = &self.progress {
            listen(progress);
        }
    }

    fn begin(&self, phase: Phase) {
        self.report(Progress { phase, file: String::new(), fraction: None });
    }

    fn read(&self, files: &dyn FileSource, paths: &[String]) -> Result<Contents> {
        let options = ReadOptions { verify: self.verify, progress: &|progress| self.report(progress) };
        let mut contents = read::read(files, paths, options)?;
        privacy::mask(&mut contents);
        Ok(contents)
    }
}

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
    pub fn open(files: &dyn FileSource, paths: &[impl AsRef<str>], options: &Options) -> Result<Self> {
        let config = options.config.as_deref().map(parse_config).transpose()?.unwrap_or_default();
        let paths: Vec<String> = paths.iter().map(|path| path.as_ref().to_owned()).collect();
        Self::open_configured(files, &paths, options, config)
    }

    pub(crate) fn open_configured(
        files: &dyn FileSource,
        paths: &[String],
        options: &Options,
        config: Config,
    ) -> Result<Self> {
        let today = options.today.as_deref().map_or_else(|| Ok(today()), parse_day)?;
        let stage = options.stage_in(&config)?;
        let contents = options.read(files, paths)?;
        let published =
            (!options.baseline.is_empty()).then(|| options.read(files, &options.baseline)).transpose()?;
        let mut analysis = Self::unchecked(contents, published, config, stage, today, options.clone());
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
        let baseline = published.map(trace).map(|(old, old_lineage, old_pipeline)| {
            pipeline.published = Some(Box::new(old_pipeline));
            Baseline::new(old, old_lineage, &workspace, &lineage)
        });
        Self {
            workspace,
            lineage,
            config,
            outcome: Outcome::default(),
            baseline,
            scans: Vec::new(),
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

    /// Does again only what the change touches: for a new profile, that is the checks alone.
    pub(crate) fn set_config(&mut self, config: Config) -> Result<()> {
        let stage = self.options.stage_in(&config)?;
        if config.pair != self.config.pair || !config.stage.is_empty() || !self.config.stage.is_empty() {
            let scans = std::mem::take(&mut self.scans);
            let (contents, published) =
                self.staged.take().map(|staged| staged.as_read).unwrap_or_else(|| {
                    let published =
                        self.baseline.as_mut().map(|baseline| contents_of(&mut baseline.workspace));
                    (contents_of(&mut self.workspace), published)
                });
            *self = Self {
                scans,
                ..Self::unchecked(contents, published, config, stage, self.today, self.options.clone())
            };
        } else {
            if config.keep != self.config.keep {
                self.lineage.keep(&self.workspace, &kept(&config, &self.options));
            }
            self.config = config;
        }
        self.check();
        Ok(())
    }

    /// Looks for personal data in the stored values, and checks again. `files` must still hold the same files.
    pub fn scan_data(&mut self, files: &dyn FileSource) {
        let progress = |progress| self.options.report(progress);
        let scan = |workspace: &Workspace| {
            workspace.models.iter().map(|model| privacy::values::scan(files, model, &progress)).collect()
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

    pub(crate) fn context(&self) -> Context<'_> {
        Context {
            workspace: &self.workspace,
            lineage: &self.lineage,
            config: self.staged.as_ref().map_or(&self.config, |staged| &staged.config),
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

    /// The one object that a `NAME` or an id stands for.
    pub(crate) fn object(&self, name: &str) -> Result<Object> {
        let graph = &self.lineage.graph;
        let problem = match graph.find(name)[..] {
            [object] => return Ok(object),
            [] => {
                let labels: Vec<_> = graph.nodes().map(|node| graph.label(node.object)).collect();
                let remedy = match nearest(name, labels.iter().map(String::as_str)) {
                    Some(near) => format!("Did you mean {near}?"),
                    None => "Name it as Table or Table[Field], or by its id.".to_owned(),
                };
                format!("Nothing in the open files is called {name}. {remedy}")
            }
            ref several => {
                let describe = |object: &Object| {
                    let node = graph.node(*object);
                    let place =
                        node.parent.map(|parent| format!(" in {}", graph.label(parent))).unwrap_or_default();
                    format!("{} (the {}{place})", node.id, node.kind.noun())
                };
                format!(
                    "Several objects are called {name}. Name one by its id: {}.",
                    list(several.iter().map(describe), 10)
                )
            }
        };
        Err(Error::new(ErrorCode::Usage, problem))
    }
}

fn parse_config(toml: &str) -> Result<Config> {
    Config::parse(toml, &checks::ids()).map_err(|error| error.in_file("preflight.toml"))
}

fn parse_day(day: &str) -> Result<Date> {
    Date::parse(day)
        .ok_or_else(|| Error::new(ErrorCode::Usage, format!("{day} is not a date. Write it as YYYY-MM-DD.")))
}

fn today() -> Date {
    #[cfg(target_arch = "wasm32")]
    let seconds = (js_sys::Date::now() / 1000.0) as u64;
    #[cfg(not(target_arch = "wasm32"))]
    let seconds = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
    Date::from_unix_days((seconds / 86_400) as i64)
}

fn pairings(config: &Config) -> Vec<PairingChoice> {
    config
        .pair
        .iter()
        .map(|pair| PairingChoice { report: pair.report.clone(), model: pair.model.clone() })
        .collect()
}

fn kept(config: &Config, options: &Options) -> Vec<String> {
    config.keep.iter().map(|keep| &keep.object).chain(&options.keep).cloned().collect()
}

fn contents_of(workspace: &mut Workspace) -> Contents {
    let Workspace { inputs, models, reports, gaps, .. } = std::mem::take(workspace);
    Contents { inputs, models, reports, gaps }
}
