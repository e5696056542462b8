//! The first six steps: what is in the file, what goes up, and what it replaces.

use super::pages::*;
use super::{PlanRow, PlanStep, Planner};
use crate::config::{Licence, Question, WorkspaceKind};
use crate::diff::Version;
use crate::model::{
    Connection, Input, InputFormat, ModelId, Report, ReportId, StorageMode, Table, TableId,
};
use crate::publish::republish::{Fate, fates};
use crate::service::facts::{Capacity, FACTS};
use crate::text::{bytes, count, list, thousands};

const UNKNOWN: &str = "not known";

impl Planner<'_> {
    pub(super) fn package(self) -> PlanStep {
        let ws = self.workspace;
        let checks = [
            "file-has-no-data",
            "unapplied-query-changes",
            "project-definition-broken",
            "report-over-service-limits",
        ];
        let measures = ws.all_tables().map(|(_, table)| table.measures.len()).sum();
        let models = format!(
            "{} ({}, {})",
            count(ws.models.len(), "model"),
            count(self.tables().count(), "table"),
            count(measures, "measure")
        );
        let reports = format!(
            "{} ({}, {})",
            count(ws.reports.len(), "report"),
            count(ws.all_pages().count(), "page"),
            count(ws.all_visuals().count(), "visual")
        );
        let contents = match (ws.models.is_empty(), ws.reports.is_empty()) {
            (false, false) => format!("{models} and {reports}"),
            (false, true) => format!("{models} and no report"),
            (true, false) => reports,
            (true, true) => "nothing that could be read".to_owned(),
        };
        let holder = if let [only] = &ws.inputs[..] {
            format!("{} holds", only.name)
        } else {
            "The open files hold".into()
        };
        let row = |input: &Input| {
            PlanRow::plain([
                input.name.clone(),
                kind_of(input.format).into(),
                input.bytes.map(bytes).unwrap_or_default(),
            ])
        };
        let unread = ws.gaps.len() + self.lineage.gaps.len();
        PlanStep::new("Package", &checks, &[PUBLISH, PROJECTS])
            .answer(format!("{holder} {contents}."))
            .fact_if(
                unread > 0,
                format!("{} could not be read, so this plan may be incomplete.", count(unread, "part")),
            )
            .fact_if(
                self.tables().any(|(_, table)| table.is_cached())
                    && self.tables().all(|(_, table)| table.rows.is_none()),
                "No stored rows were found, so sizes are not known. Refresh in Desktop before you publish.",
            )
            .fact(format!("The service's limits and rules in this plan are as known on {}.", FACTS.as_of))
            .table("Files", &["File", "Kind", "Size"], ws.inputs.iter().map(row))
    }

    pub(super) fn upload(self) -> PlanStep {
        let profile = self.profile();
        let packages = self
            .workspace
            .inputs
            .iter()
            .filter(|input| input.format == InputFormat::Pbix);
        let (shared, reserved) = (
            Capacity::Shared.upload_bytes(),
            Capacity::Ppu.upload_bytes(),
        );
        let size = match (
            packages.filter_map(|input| input.bytes).max(),
            profile.capacity,
        ) {
            (None, _) => {
                "The size of the upload is known only once the model is saved with its data."
                    .to_owned()
            }
            (Some(size), Some(capacity)) => {
                let limit = capacity.upload_bytes();
                format!(
                    "At {}, the upload is {} the {} limit of {capacity}.",
                    bytes(size),
                    within(size, limit),
                    bytes(limit)
                )
            }
            (Some(size), None) if size <= shared => {
                format!(
                    "At {}, the upload is within the limit of every capacity.",
                    bytes(size)
                )
            }
            (Some(size), None) if size <= reserved => {
                format!(
                    "At {}, the upload is over the {} limit of shared capacity, and needs another.",
                    bytes(size),
                    bytes(shared)
                )
            }
            (Some(size), None) => format!(
                "At {}, the upload is over the {} limit of every capacity.",
                bytes(size),
                bytes(reserved)
            ),
        };
        let licence = match (profile.licence, profile.workspace, profile.capacity) {
            (Some(Licence::Free | Licence::Pro), _, Some(Capacity::Ppu)) => {
                "The author's licence cannot publish to a Premium Per User workspace."
            }
            (_, _, Some(Capacity::Ppu)) => {
                "Publishing there needs a Premium Per User licence, and the Contributor role or above."
            }
            (_, Some(WorkspaceKind::Personal), _) => "Any licence may publish to My workspace.",
            (Some(Licence::Free), ..) => {
                "A Free licence can publish only to My workspace, whatever the capacity."
            }
            (Some(_), ..) => {
                "The author's licence may publish to a shared workspace in which they are Contributor or above."
            }
            (None, ..) => {
                "Publishing to a shared workspace needs Pro or Premium Per User, and the Contributor role or above."
            }
        };
        let checks = [
            "licence-cannot-publish",
            "file-over-upload-limit",
            "personal-workspace",
        ];
        PlanStep::new("Upload", &checks, &[LICENCES, STORAGE, LARGE_MODELS])
            .answer(size)
            .fact(licence)
            .fact_if(
                profile.capacity == Some(Capacity::Shared),
                format!(
                    "A workspace on shared capacity holds {} GB in all.",
                    FACTS.shared_workspace_gb.value
                ),
            )
            .asks(&[Question::Licence, Question::Capacity, Question::Workspace])
    }

    pub(super) fn model(self) -> PlanStep {
        let checks = [
            "model-over-memory-limit",
            "model-refresh-headroom",
            "direct-lake-target",
            "hybrid-needs-capacity",
            "composite-on-remote-model",
        ];
        let step = PlanStep::new("Model", &checks, &[MODES, CAPACITIES]);
        if let Some(answer) = self
            .without_model("No semantic model is created: the report reads one that is elsewhere.")
        {
            return step.skip(answer);
        }
        let total = self.tables().count();
        let contents = match self.tables().filter(|(_, table)| table.is_cached()).count() {
            0 => "definitions only, and no rows".to_owned(),
            cached if cached == total => {
                format!("a copy of every loaded row of {}", count(total, "table"))
            }
            cached => format!(
                "the rows of {}, and only the definition of {} more",
                count(cached, "table"),
                total - cached
            ),
        };
        let created = match &self.workspace.models[..] {
            [only] => format!("A semantic model called {} is created", only.name),
            several => format!("{} are created", count(several.len(), "semantic model")),
        };
        let row = |(id, table): (TableId, &Table)| {
            let (mode, uploaded) = storage_of(table);
            let known = |value: Option<String>| {
                if table.is_cached() {
                    value.unwrap_or(UNKNOWN.into())
                } else {
                    String::new()
                }
            };
            self.row(
                id,
                [
                    mode.into(),
                    uploaded.into(),
                    known(table.rows.map(thousands)),
                    known(table.bytes().map(bytes)),
                ],
            )
        };
        let lake_rows = match self.profile().capacity {
            Some(capacity @ Capacity::Sku(_, size)) if capacity.is_fabric() => {
                format!(
                    " On {capacity}, such a table may have {} million rows.",
                    thousands(size.direct_lake_million_rows)
                )
            }
            _ => String::new(),
        };
        step.answer(format!("{created}, with {contents}."))
            .facts(self.workspace.models().filter_map(|(model, _)| self.memory(model)))
            .fact("Each table keeps the storage mode that you chose, on any capacity.")
            .fact_if(
                self.has_mode(StorageMode::DirectLake),
                format!("A Direct Lake model needs an F or P capacity, and is deployed through Git or the API.{lake_rows}"),
            )
            .fact_if(
                self.tables().any(|(id, _)| self.lineage.m.remote_model(id).is_some()),
                format!("Readers need Read on each model that this one queries. A chain may be {} models long.", FACTS.model_chain_length.value),
            )
            .table("What goes up", &["Table", "Storage mode", "Uploaded", "Rows", "Size in memory"], self.tables().map(row))
            .asks(&[Question::Capacity])
    }

    /// An estimate of what a model's stored tables take in memory.
    pub(super) fn stored_bytes(self, model: ModelId) -> Option<u64> {
        let cached = self.workspace[model]
            .tables
            .iter()
            .filter(|table| table.is_cached());
        cached.filter_map(Table::bytes).reduce(u64::saturating_add)
    }

    fn memory(self, model: ModelId) -> Option<String> {
        let size = self.stored_bytes(model)?;
        // On shared capacity the limit is on the file.
        let against = self
            .profile()
            .capacity
            .filter(|capacity| *capacity != Capacity::Shared)
            .map(|capacity| {
                format!(
                    ", which is {} the {} limit of {capacity}",
                    within(size, capacity.model_bytes()),
                    bytes(capacity.model_bytes())
                )
            });
        Some(format!(
            "{} takes about {} in memory{}.",
            self.name(model),
            bytes(size),
            against.unwrap_or_default()
        ))
    }

    pub(super) fn report(self) -> PlanStep {
        let ws = self.workspace;
        let step = PlanStep::new(
            "Report",
            &["field-not-in-model", "live-model-dependency"],
            &[PUBLISH, LIVE],
        );
        let bound_to = |id: ReportId| match (&ws[id].connection, ws.model_of(id)) {
            (Connection::Live(live), _) if !live.service => {
                format!("{} on the server {}", live.database, live.server)
            }
            (Connection::Live(_), Some(model)) => format!("the shared model {}", ws[model].name),
            (Connection::Live(_), None) => "a shared model that is not open here".to_owned(),
            (_, Some(model)) => format!("the model {}", ws[model].name),
            (_, None) => "a model that is not open here".to_owned(),
        };
        let answer = match &ws.reports[..] {
            [] => return step.skip("No report is open."),
            [only] => format!(
                "A report called {} is created as an item of its own, and bound to {}.",
                only.name,
                bound_to(ReportId(0))
            ),
            several => format!(
                "{} are created, each an item of its own that is bound to a model.",
                count(several.len(), "report")
            ),
        };
        let row = |(id, report): (ReportId, &Report)| {
            let broken = ws
                .report_visuals(id)
                .filter(|(visual, _)| self.lineage.fields.is_broken(*visual));
            let broken = if ws.model_of(id).is_some() {
                broken.count().to_string()
            } else {
                UNKNOWN.into()
            };
            self.row(id, [bound_to(id), report.pages.len().to_string(), broken])
        };
        step.answer(answer)
            .fact_if(
                self.live_reports().any(|(_, live)| live.service),
                "On a shared model, you need Build and viewers need Read. The report sees each change to that model at once.",
            )
            .table("Reports", &["Report", "Bound to", "Pages", "Broken visuals"], ws.reports().map(row))
    }

    pub(super) fn overwrite(self) -> PlanStep {
        let checks = [
            "republish-breaks-fields",
            "republish-mode-change",
            "republish-new-source",
            "republish-changes-roles",
            "republish-wipes-partitions",
        ];
        let step = PlanStep::new("Overwrite", &checks, &[PUBLISH, HISTORY]);
        let answer = match self.profile().overwrite {
            Some(false) if self.baseline.is_none() => {
                return step.skip("This is a first publish, so nothing is replaced.");
            }
            None if self.baseline.is_none() => {
                "If the workspace has items of the same name, they are replaced."
            }
            _ => "The published items of the same name are replaced.",
        };
        let undo = format!(
            "The service keeps {} versions of a model for {} days, and only once it has been opened for editing on the web.",
            FACTS.history_versions.value, FACTS.history_days.value
        );
        let step = step
            .answer(answer)
            .fact_if(!self.workspace.models.is_empty(), undo);
        let columns = ["Thing", "What happens", "Detail"];
        let row = |fate, what: &str, detail: &str| PlanRow::plain([what, fate_name(fate), detail]);
        match self.baseline {
            Some(baseline) => {
                let fates = fates(
                    baseline,
                    Version {
                        workspace: self.workspace,
                        lineage: self.lineage,
                    },
                );
                let refusal = fates
                    .iter()
                    .find(|entry| entry.fate == Fate::Refused)
                    .map(|entry| entry.detail.clone());
                let rows = fates
                    .iter()
                    .map(|entry| row(entry.fate, entry.what, &entry.detail));
                step.answer(refusal.unwrap_or(answer.into())).table(
                    "Against the published version",
                    &columns,
                    rows,
                )
            }
            None => {
                let rows = self
                    .usual_fates()
                    .filter(|(applies, ..)| *applies)
                    .map(|(_, fate, what, detail)| row(fate, what, detail));
                step.fact("Add the published version to see what changes and what breaks.")
                    .table("What an overwrite does", &columns, rows)
                    .asks(&[Question::Overwrite])
            }
        }
    }

    /// What any overwrite does, each with whether these files have such a thing.
    fn usual_fates(self) -> impl Iterator<Item = (bool, Fate, &'static str, &'static str)> {
        let has_model = !self.workspace.models.is_empty();
        let has = |is: fn(&Table) -> bool| self.tables().any(|(_, table)| is(table));
        [
            (
                has_model,
                Fate::Replaced,
                "Model",
                "Its definition and any imported rows become the file's, even if those are older.",
            ),
            (
                !self.workspace.reports.is_empty(),
                Fate::Replaced,
                "Report",
                "Edits made in the service are lost.",
            ),
            (
                !self.lineage.m.parameters.is_empty(),
                Fate::Reset,
                "Parameter values",
                "The file's values go up.",
            ),
            (
                has(|table| table.refresh_policy.is_some()),
                Fate::Reset,
                "Incremental partitions",
                "They are removed, with their history.",
            ),
            (
                has_model,
                Fate::Kept,
                "Other reports",
                "They read the new model at once, and break if a field that they use is gone.",
            ),
            (
                has(Table::is_cached),
                Fate::Kept,
                "Refresh schedule",
                "If there is one, a refresh starts at once.",
            ),
            (
                self.roles().next().is_some(),
                Fate::Kept,
                "Role members",
                "They should stay while a role keeps its name. Check afterwards.",
            ),
        ]
        .into_iter()
    }

    pub(super) fn register(self) -> PlanStep {
        let ws = self.workspace;
        let sources = self
            .lineage
            .m
            .sources()
            .filter(|(_, source)| source.is_used())
            .count();
        let chain = [
            (sources, "source"),
            (ws.models.len(), "model"),
            (ws.reports.len(), "report"),
        ];
        let chain = list(
            chain
                .into_iter()
                .filter(|(n, _)| *n > 0)
                .map(|(n, noun)| count(n, noun)),
            3,
        );
        PlanStep::new("Register", &[], &[WORKSPACE_ROLES, IMPACT, AUDIT])
            .answer("Each item gets an ID and a link, and everyone with a role in the workspace gets access to it.")
            .fact_if(!ws.models.is_empty(), "A model has one owner, whose credentials it uses. Anyone else must choose Take over.")
            .fact_if(!chain.is_empty(), format!("The service's lineage view will show {chain}. It does not go down to columns or visuals."))
            .fact("The audit log records who published and when. It keeps no copy of the content.")
    }
}

fn fate_name(fate: Fate) -> &'static str {
    match fate {
        Fate::Refused => "Refused",
        Fate::Replaced => "Replaced",
        Fate::Reset => "Reset",
        Fate::Kept => "Kept",
    }
}

fn within(size: u64, limit: u64) -> &'static str {
    if size <= limit { "within" } else { "over" }
}

fn kind_of(format: InputFormat) -> &'static str {
    match format {
        InputFormat::Pbix => "Desktop file",
        InputFormat::Pbit => "Template",
        InputFormat::Project => "Project",
        InputFormat::Bim => "Model definition",
        InputFormat::Backup => "Model backup",
        InputFormat::Vpax => "VertiPaq Analyzer file",
        InputFormat::Encrypted => "Encrypted file",
    }
}

/// A table's storage mode, and what is uploaded for it.
fn storage_of(table: &Table) -> (&'static str, &'static str) {
    const ROWS: &str = "Definition and rows";
    const DEFINITION: &str = "Definition only";
    const SAMPLE: &str =
        "Definition and the rows loaded so far; the first refresh loads its history";
    match (table.mode(), &table.refresh_policy) {
        (_, Some(policy)) if policy.hybrid => ("Hybrid", SAMPLE),
        (_, Some(_)) => ("Import, incremental", SAMPLE),
        (Some(StorageMode::Import), _) if table.is_calculated() => ("Calculated", ROWS),
        (Some(StorageMode::Import), _) => ("Import", ROWS),
        (Some(StorageMode::Dual), _) => ("Dual", ROWS),
        (Some(StorageMode::Mixed), _) => ("Mixed", "Definition and the imported rows"),
        (Some(StorageMode::DirectQuery), _) => ("DirectQuery", DEFINITION),
        (Some(StorageMode::DirectLake), _) => ("Direct Lake", DEFINITION),
        (None, _) => ("None", DEFINITION),
    }
}
