//! Builds backups for tests.

mod encoder;

use serde_json::Value;

pub(crate) use self::encoder::{Xpress9, xpress8};
use super::stream::UNCOMPRESSED;

/// A PBIX of our own making, with rows and a report. `tests/fixtures/generator/make_shop.py` writes
/// it.
pub(crate) const SHOP: &[u8] = include_bytes!("../../../../tests/fixtures/shop.pbix");

fn utf16(text: &str) -> Vec<u8> {
    text.encode_utf16().flat_map(u16::to_le_bytes).collect()
}

/// A SQLite database, from rows such as `{"Table": [{"ID": 1, "Name": "Sales"}]}`.
pub(crate) fn database(tables: &Value) -> Vec<u8> {
    let mut connection = rusqlite::Connection::open_in_memory().unwrap();
    let run = |sql: String| connection.execute_batch(&sql).unwrap();
    for (table, rows) in tables.as_object().unwrap() {
        run(format!(
            "CREATE TABLE [{table}]([ID] INTEGER, PRIMARY KEY(\"ID\" ASC))"
        ));
        // A column is added when a row first has it, so earlier records are short, as after an
        // upgrade.
        let mut known = vec!["ID"];
        for row in rows
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row.as_object().unwrap())
        {
            for name in row.keys() {
                if !known.contains(&name.as_str()) {
                    run(format!("ALTER TABLE [{table}] ADD [{name}]"));
                    known.push(name);
                }
            }
            let literal = |value: &Value| {
                value.as_str().map_or(value.to_string(), |text| {
                    format!("'{}'", text.replace('\'', "''"))
                })
            };
            let names: Vec<_> = row.keys().map(|name| format!("[{name}]")).collect();
            let values: Vec<_> = row.values().map(literal).collect();
            run(format!(
                "INSERT INTO [{table}]({}) VALUES ({})",
                names.join(","),
                values.join(",")
            ));
        }
    }
    connection.serialize("main").unwrap().to_vec()
}

/// An uncompressed backup. [`Xpress9::encode`] turns it into what a PBIX holds.
#[derive(Debug, Clone, Default)]
pub(crate) struct BackupBuilder {
    /// Paths inside the database's folder, with their contents.
    pub files: Vec<(String, Vec<u8>)>,
    /// As before 2018: each file compressed and followed by a trailer, and the directory in UTF-16.
    pub old: bool,
    /// As other writers leave it.
    pub unpadded: bool,
}

impl BackupBuilder {
    pub fn with_metadata(metadata: Vec<u8>) -> Self {
        Self {
            files: vec![("metadata.sqlitedb".to_owned(), metadata)],
            ..Self::default()
        }
    }

    pub fn build(&self) -> Vec<u8> {
        let (mut out, mut directory, mut log) = (vec![0; 4096], String::new(), String::new());
        let mut append = |key: &str, stored: &[u8]| {
            let (offset, size) = (out.len(), stored.len() + if self.old { 4 } else { 0 });
            let place = format!("<Size>{size}</Size><m_cbOffsetHeader>{offset}</m_cbOffsetHeader>");
            directory += &format!("<BackupFile><Path>{key}</Path>{place}</BackupFile>");
            out.extend_from_slice(stored);
            out.resize(offset + size, 0xcc);
        };
        let level = br#"<Load><ddl200:CompatibilityLevel xmlns:ddl200="urn:x">1567</ddl200:CompatibilityLevel></Load>"#;
        let inside = self
            .files
            .iter()
            .map(|(path, content)| (format!("db\\{path}"), content.as_slice()));
        for (key, (path, content)) in [("db.db.xml".to_owned(), &level[..])]
            .into_iter()
            .chain(inside)
            .enumerate()
        {
            let (path, size) = (quick_xml::escape::escape(path), content.len());
            let entry = format!(
                "<Path>C:\\{path}</Path><StoragePath>{key}</StoragePath><Size>{size}</Size>"
            );
            log += &format!("<BackupFile>{entry}</BackupFile>");
            append(
                &key.to_string(),
                &if self.old {
                    xpress8(content)
                } else {
                    content.to_vec()
                },
            );
        }
        append(
            "LOG",
            &utf16(&format!("\u{feff}<BackupLog>{log}</BackupLog>")),
        );

        let directory = format!("<VirtualDirectory>{directory}</VirtualDirectory>");
        let directory = if self.old {
            utf16(&directory)
        } else {
            directory.into_bytes()
        };
        let pad = |out: &mut Vec<u8>| {
            out.resize(
                out.len()
                    .next_multiple_of(if self.unpadded { 1 } else { 4096 }),
                0,
            )
        };
        pad(&mut out);
        let (old, offset, size) = (self.old, out.len(), directory.len());
        let header = utf16(&format!(
            "{UNCOMPRESSED}<BackupLog><ErrorCode>{old}</ErrorCode><ApplyCompression>{old}</ApplyCompression>\
             <EncryptionFlag>false</EncryptionFlag>\
             <m_cbOffsetHeader>{offset}</m_cbOffsetHeader><DataSize>{size}</DataSize></BackupLog>"
        ));
        out[..header.len()].copy_from_slice(&header);
        out.extend(directory);
        pad(&mut out);
        out
    }
}
