//! A program written against the first release, commit 0af44a3, which uses all of its interface.
//!
//! It stands for other people's programs. If a change breaks it, mend the library and leave this as
//! it is. `program.js` and `portal.html` do the same for JavaScript and the element.

mod types;

use std::io::{self, Cursor};
use std::sync::{Arc, Mutex};

use pbix_preflight::{
    Action, Analysis, AnalysisDocument, ChangeKind, DiffDocument, Effect, EntryKind, Error,
    ErrorCode, ExportFormat, ExportOptions, FileSource, ImpactDocument, Kind, LocalFiles,
    MemoryFiles, Options, Phase, Progress, ReadSeek, Severity, SummaryDocument, UnusedDocument,
    Usage, Verdict,
};

const SHOP: &[u8] = include_bytes!("../fixtures/shop.pbix");

fn shop_files() -> MemoryFiles {
    MemoryFiles::new().with("shop.pbix", SHOP)
}

fn open_shop(options: &Options) -> Result<Analysis, Error> {
    Analysis::open(&shop_files(), &["shop.pbix"], options)
}

fn severity_of(analysis: &Analysis, check: &str) -> Option<Severity> {
    let summary: SummaryDocument = analysis.summary();
    let finding = summary
        .findings
        .iter()
        .find(|finding| finding.check == check)?;
    Some(finding.severity)
}

/// A folder `mine` with the shop in it. It has only the methods that the trait requires.
struct OneFolder;

impl FileSource for OneFolder {
    fn kind(&self, path: &str) -> io::Result<EntryKind> {
        match path {
            "mine" => Ok(EntryKind::Folder),
            "mine/shop.pbix" => Ok(EntryKind::File),
            _ => Err(io::ErrorKind::NotFound.into()),
        }
    }

    fn list(&self, _folder: &str) -> io::Result<Vec<(String, EntryKind)>> {
        Ok(vec![("shop.pbix".to_owned(), EntryKind::File)])
    }

    fn open(&self, path: &str) -> io::Result<Box<dyn ReadSeek + '_>> {
        self.kind(path)?;
        Ok(Box::new(Cursor::new(SHOP)))
    }
}

#[test]
fn a_program_reads_from_its_own_source_and_follows_the_progress() -> Result<(), Error> {
    let phases = Arc::new(Mutex::new(Vec::new()));
    let recorder = Arc::clone(&phases);
    let options = Options::new()
        .today("2026-12-25")
        .verify(true)
        .on_progress(move |progress: Progress| recorder.lock().unwrap().push(progress.phase));

    let analysis = Analysis::open(&OneFolder, &["mine"], &options)?;

    let whole: AnalysisDocument = analysis.inspect();
    assert_eq!(whole.summary.today, "2026-12-25");
    assert_eq!(whole.summary.verdict, analysis.verdict());
    assert_eq!(whole.models[0].tables[1].rows, Some(12));
    assert!(phases.lock().unwrap().contains(&Phase::Checks));
    assert_eq!(OneFolder.folder_name("mine"), None);
    Ok(())
}

#[test]
fn a_program_asks_what_depends_on_what() -> Result<(), Error> {
    let analysis = open_shop(&Options::new())?;

    let impact: ImpactDocument = analysis.impact("Sales[Revenue]")?;
    let visual = impact
        .affected
        .iter()
        .find(|entry| entry.kind == Kind::Visual);
    assert_eq!(visual.unwrap().effect, Some(Effect::Breaks));

    // The program stored this id.
    assert_eq!(impact.object.to_string(), "cdffee99e54614e4");
    assert_eq!(analysis.impact("cdffee99e54614e4")?, impact);

    let changes = [
        ("Sales[Revenue]", Action::Delete),
        ("Customers", Action::Rename),
    ];
    assert_eq!(analysis.what_if(&changes)?.changes[1].label, "Customers");

    let upstream: ImpactDocument = analysis.upstream("Sales[Revenue]")?;
    assert!(
        upstream
            .affected
            .iter()
            .any(|entry| entry.kind == Kind::Source)
    );
    Ok(())
}

#[test]
fn a_program_lists_what_is_unused_and_keeps_some() -> Result<(), Error> {
    let usage_with = |options: Options| -> Result<Option<Usage>, Error> {
        let unused: UnusedDocument = open_shop(&options)?.unused();
        let entry = unused
            .objects
            .iter()
            .find(|entry| entry.name == "Total Weight");
        Ok(entry.map(|entry| entry.usage))
    };

    assert_eq!(usage_with(Options::default())?, Some(Usage::Unused));
    assert_eq!(
        usage_with(Options::new().keep(["Sales[Total Weight]"]))?,
        None
    );
    Ok(())
}

#[test]
fn a_program_compares_two_projects_on_disk() -> Result<(), Error> {
    let options = Options::new().baseline(vec!["sample/published"]);
    let analysis = Analysis::open(&LocalFiles, &["sample/current".to_owned()], &options)?;
    assert_eq!(analysis.verdict(), Verdict::Blocked);

    let diff: DiffDocument = analysis.diff().unwrap();
    let renamed = diff
        .changes
        .iter()
        .find(|entry| entry.change == ChangeKind::Renamed);
    assert_eq!(
        renamed.unwrap().old_name.as_deref(),
        Some("Customer[Segment]")
    );
    assert_eq!(open_shop(&Options::new())?.diff(), None);
    Ok(())
}

#[test]
fn a_program_configures_stages_and_scans() -> Result<(), Error> {
    let stages = "[[stage]]\nname = 'Dev'\n[[stage]]\nname = 'Live'
        profile = { gateway = 'none' }
        source-rule = [{ from = 'shop.database.windows.net', to = 'sql01' }]";
    let live = open_shop(&Options::new().config(stages).stage("Live").scan_data(true))?;
    assert_eq!(
        severity_of(&live, "gateway-required"),
        Some(Severity::Error)
    );
    assert!(severity_of(&live, "sensitive-values-exposed").is_some());

    let mut analysis = open_shop(&Options::new())?;
    analysis.configure("[checks]\nunused-measure = 'error'")?;
    assert_eq!(
        severity_of(&analysis, "unused-measure"),
        Some(Severity::Error)
    );

    assert_eq!(severity_of(&analysis, "sensitive-values-exposed"), None);
    analysis.scan_data(&shop_files());
    assert!(severity_of(&analysis, "sensitive-values-exposed").is_some());
    Ok(())
}

#[test]
fn a_program_exports() -> Result<(), Error> {
    let analysis = open_shop(&Options::new())?;

    let around = ExportOptions::new().object("Sales[Revenue]");
    assert!(
        analysis
            .export(ExportFormat::Mermaid, &around)?
            .contains("Revenue")
    );

    for anonymous in [false, true] {
        let options = ExportOptions::default().anonymous(anonymous);
        let snapshot: String = analysis.export(ExportFormat::Snapshot, &options)?;
        assert_eq!(snapshot.contains("shop.database.windows.net"), !anonymous);
    }
    Ok(())
}

#[test]
fn a_program_tells_errors_apart() {
    let code_with = |options: Options| open_shop(&options).err().map(|error| error.code());
    assert_eq!(
        code_with(Options::new().config("?")),
        Some(ErrorCode::Config)
    );
    assert_eq!(
        code_with(Options::new().today("soon")),
        Some(ErrorCode::Usage)
    );

    let error = Error::from(io::Error::from(io::ErrorKind::NotFound));
    assert_eq!(error.code(), ErrorCode::Io);
}
