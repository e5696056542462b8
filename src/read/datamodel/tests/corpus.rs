//! The backups of real files, against values from an independent reader.

use std::path::Path;

use serde_json::{Value, json};

use super::*;
use crate::model::Model;
use crate::read::MemoryFiles;
use crate::read::datamodel::container::Container;
use crate::read::datamodel::preview;

struct RealBackup {
    name: String,
    file: Vec<u8>,
    location: DataLocation,
    expected: Value,
}

impl RealBackup {
    fn open(path: &Path) -> Option<Self> {
        let name = path.file_stem()?.to_str()?.to_owned();
        let file = std::fs::read(path).unwrap();
        let location = if path.extension()? == "abf" {
            location(&file)
        } else {
            location_in_package(&file)?
        };
        let expected = std::fs::read(
            path.parent()?
                .with_file_name("expected")
                .join(format!("{name}.json")),
        );
        Some(Self {
            name,
            file,
            location,
            expected: serde_json::from_slice(&expected.unwrap()).unwrap(),
        })
    }

    fn read(&self) -> Backup {
        read_at(&self.file, self.location.clone(), false).expect(&self.name)
    }
}

fn backups() -> impl Iterator<Item = RealBackup> {
    crate::corpus::files(&["pbix", "other"])
        .into_iter()
        .filter_map(|path| RealBackup::open(&path))
}

#[test]
#[ignore = "needs PBIX_CORPUS"]
fn streams_and_metadata_have_the_expected_hashes_by_either_path() {
    for backup in backups() {
        let name = &backup.name;
        let expected = &backup.expected["data_model"];
        let len = expected["length"].as_u64().unwrap();
        let mut file = Cursor::new(&backup.file);
        let mut stream = Stream::open(&mut file, &backup.location, &|_| {}).unwrap();
        let whole = stream.read(0..len).unwrap().into_owned();
        assert_eq!(sha256(&whole), expected["sha256"], "{name}");

        let can_walk = expected["compression"] == "xpress9" && !backup.location.deflated;
        assert_eq!(stream.start_walking([len, len]), can_walk, "{name}");
        let tail = whole.len() - whole.len().min(1_000_000);
        assert!(
            stream.read(tail as u64..len).unwrap()[..] == whole[tail..],
            "{name}"
        );

        stream.stop_walking();
        let mut container = Container::open(stream).unwrap();
        let (catalogue, read_to_end) = container.catalogue(false).unwrap();
        assert_eq!(
            sha256(&catalogue.metadata),
            expected["metadata_sha256"],
            "{name}"
        );
        assert!(
            read_to_end && catalogue.compatibility_level >= Some(1200),
            "{name}"
        );
    }
}

/// The model in the shape of the expected values.
fn outline(model: &Model) -> Value {
    let tables = model.tables.iter().map(|table| {
        let measures = table
            .measures
            .iter()
            .map(|m| (m.name.clone(), json!(sha256(m.expression.text.as_bytes()))));
        json!({
            "name": table.name, "hidden": table.hidden, "mode": table.mode(), "rows": table.rows,
            "columns": table.columns.iter().map(|column| &column.name).collect::<Vec<_>>(),
            "measures": measures.collect::<serde_json::Map<_, _>>(),
        })
    });
    let relationships = model.relationships.iter().map(|relationship| {
        json!({
            "from": [relationship.from.table, relationship.from.name],
            "to": [relationship.to.table, relationship.to.name],
            "active": !relationship.inactive,
        })
    });
    json!({
        "tables": tables.collect::<Vec<_>>(),
        "relationships": relationships.collect::<Vec<_>>(),
        "roles": model.roles.iter().map(|role| json!({ "name": role.name })).collect::<Vec<_>>(),
        "expressions": model.shared_queries.iter().map(|query| &query.name).collect::<Vec<_>>(),
        "functions": model.functions.iter().map(|function| &function.name).collect::<Vec<_>>(),
    })
}

#[test]
#[ignore = "needs PBIX_CORPUS"]
fn models_have_the_expected_objects() {
    for backup in backups() {
        let name = &backup.name;
        let Backup { model, gaps, .. } = backup.read();
        assert_eq!(gaps, [], "{name}");
        for (list, found) in outline(&model).as_object().unwrap() {
            let found = found.as_array().unwrap();
            let expected = backup.expected[list].as_array().unwrap();
            assert_eq!(found.len(), expected.len(), "{name}: {list}");
            for (found, expected) in found.iter().zip(expected) {
                let Some(members) = found.as_object() else {
                    assert_eq!(found, expected, "{name}: {list}");
                    continue;
                };
                // The file says 0 for the rows of a DirectQuery table, which we call unknown.
                let is_comparable =
                    |member: &String| member != "rows" || expected["mode"] != "directQuery";
                for (member, value) in members.iter().filter(|(member, _)| is_comparable(member)) {
                    assert_eq!(
                        value, &expected[member],
                        "{name}: {member} of {}",
                        expected["name"]
                    );
                }
            }
        }
    }
}

#[test]
#[ignore = "needs PBIX_CORPUS"]
fn the_largest_table_of_each_model_can_be_previewed() {
    for backup in backups() {
        let model = backup.read().model;
        let table = model.tables.iter().max_by_key(|table| table.rows).unwrap();
        let Some(rows @ 1..) = table.rows else {
            continue;
        };
        let files = MemoryFiles::new().with(&backup.location.file, backup.file);
        for column in preview(&files, &model, &table.name, 50, &|_| {})
            .unwrap()
            .columns
        {
            let expected = (None, rows.min(50) as usize);
            assert_eq!(
                (column.unreadable, column.values.len()),
                expected,
                "{}: {}",
                backup.name,
                column.name
            );
        }
    }
}
