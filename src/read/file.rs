//! One file, recognised by its content.

use std::io::SeekFrom;

use super::archive::Archive;
use super::folder::Folder;
use super::json::Document;
use super::source::take;
use super::store::Store;
use super::{
    Contents, Phase, datamodel, encoding, label, mashup, package, path, project, refusal, snapshot,
    tabular, vpax,
};
use crate::error::{Error, Result};
use crate::model::{Gap, GapScope, Input, InputFormat};
use crate::{limits, text};

const HEAD_BYTES: u64 = 1 << 10;
/// The label of an encrypted file follows its licence, which takes tens of kilobytes.
const ENCRYPTED_HEAD_BYTES: u64 = 256 << 10;

/// `is_given` is false for a file met in a folder or a ZIP, which leads to no further files.
pub(super) fn read(
    store: &Store,
    path: &str,
    is_given: bool,
    known: &Contents,
) -> Result<Contents> {
    store.announce(Phase::Opening, path);
    let mut file = store.files.open(path)?;
    let size = file.seek(SeekFrom::End(0))?;
    if size > limits::INPUT_BYTES {
        return Err(Error::too_large(
            "The file",
            text::bytes(limits::INPUT_BYTES),
        ));
    }
    file.rewind()?;
    let head = take(&mut file, HEAD_BYTES)?;
    refusal::lfs_pointer(&head)?;
    let input = Input {
        bytes: Some(size),
        ..Input::at(path, InputFormat::Pbix)
    };
    match head.as_slice() {
        [] => Err(refusal::empty_file()),
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] => {
            zip(&store.inside(Archive::open(file, path)?), input, is_given)
        }
        _ if head.starts_with(b".pfile") => {
            let head = store.head(path, ENCRYPTED_HEAD_BYTES)?;
            Ok(encrypted(Input {
                label: label::in_encrypted(&head),
                ..input
            }))
        }
        _ if datamodel::is_backup(&head) => {
            store.announce(Phase::Model, path);
            let mut backup = store.backup(path)?;
            if mashup::has_stubs(&backup.model) {
                let reason = "This old backup does not show its queries. Open the PBIX file that it came from.";
                backup
                    .gaps
                    .push(Gap::new(GapScope::Query, path, "queries", reason));
            }
            Ok(Contents::of_model(
                Input {
                    format: InputFormat::Backup,
                    ..input
                },
                backup.model,
                backup.gaps,
            ))
        }
        _ if encoding::decode(head.clone())
            .trim_start()
            .starts_with(['{', '/']) =>
        {
            json(store, input, is_given, known)
        }
        _ if path::has_extension(path, &["tmdl"]) => Err(refusal::part_of_project()),
        _ => Err(refusal::unknown(&head)),
    }
}

fn encrypted(input: Input) -> Contents {
    let gap = Gap::new(
        GapScope::Input,
        &input.path,
        "file",
        refusal::encrypted(input.label.as_deref()),
    );
    Contents {
        inputs: vec![Input {
            format: InputFormat::Encrypted,
            ..input
        }],
        gaps: vec![gap],
        ..Contents::default()
    }
}

fn zip(store: &Store, input: Input, is_given: bool) -> Result<Contents> {
    const OFFICE: [(&str, &str); 3] = [
        ("xl/", "an Excel workbook"),
        ("word/", "a Word document"),
        ("ppt/", "a PowerPoint presentation"),
    ];
    let path = input.path.clone();
    let folder = Folder::open(store, &path, true)?.unwrapped(package::is_package);
    let is_office =
        |prefix| folder.find("[Content_Types].xml").is_some() && !folder.under(prefix).is_empty();
    if let Some((_, what)) = OFFICE.iter().find(|(prefix, _)| is_office(prefix)) {
        Err(refusal::unrelated(what))
    } else if package::is_package(&folder) {
        package::read(&folder, input)
    } else if vpax::is_vpax(&folder) {
        vpax::read(&folder, input)
    } else if is_given {
        project::read_folder(store, &path, &Contents::default())
    } else {
        Err(refusal::unrelated("a ZIP of other files"))
    }
}

fn json(store: &Store, input: Input, is_given: bool, known: &Contents) -> Result<Contents> {
    let path = input.path.as_str();
    if is_given && project::is_item_file(path::file_name(path)) {
        return project::read_item_file(store, path, known);
    }
    let text = store.text(path)?;
    if snapshot::is_snapshot(&text) {
        return snapshot::read(&text);
    }
    let document = Document::parse(&text)?;
    let root = document.root();
    if let Some(database) = tabular::find_database(root) {
        store.announce(Phase::Model, path);
        let mut gaps = Vec::new();
        let mut model = tabular::from_tmsl(database, path, None, &mut gaps);
        mashup::apply_embedded(&mut model, &|size| store.spend(size));
        Ok(Contents::of_model(
            Input {
                format: InputFormat::Bim,
                ..input
            },
            model,
            gaps,
        ))
    } else if is_given && root.get("artifacts").is_array() {
        let reports = root
            .get("artifacts")
            .items()
            .filter_map(|artifact| artifact.at(&["report", "path"]).str());
        project::read_shortcut(store, path, &reports.collect::<Vec<_>>(), known)
    } else if root.get("sections").exists() || root.get("$schema").text().contains("/fabric/") {
        Err(refusal::part_of_project())
    } else {
        Err(refusal::unrelated("a JSON file"))
    }
}
