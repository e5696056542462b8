//! Builds backups for tests.

mod encoder;

use serde_json::Value;

pub(crate) use self::encoder::{Xpress9, xpress8};
use super::stream::UNCOMPRESSED;

/// A PBIX of our own making, with rows and a report. `tests/fixtures/generator/make_shop.py` writes
/// it.
pub(crate) const SHOP: &[u8] = include_bytes!("../../../../tests/fixtures/shop.pbix");

const PAGE_BYTES: usize = 4096;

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
        for row in rows.as_array().unwrap() {
            let row = row.as_object().unwrap();
            for name in row.keys() {
                if !known.contains(&name.as_str()) {
                    run(format!("ALTER TABLE [{table}] ADD [{name}]"));
                    known.push(name);
                }
            }

            let names: Vec<_> = row.keys().map(|name| format!("[{name}]")).collect();
            let values: Vec<_> = row.values().map(sql_literal).collect();
            run(format!(
                "INSERT INTO [{table}]({}) VALUES ({})",
                names.join(","),
                values.join(",")
            ));
        }
    }
    connection.serialize("main").unwrap().to_vec()
}

fn sql_literal(value: &Value) -> String {
    match value.as_str() {
        Some(text) => format!("'{}'", text.replace('\'', "''")),
        None => value.to_string(),
    }
}

/// An uncompressed backup. [`Xpress9::encode`] turns it into what a PBIX holds.
#[derive(Debug, Clone, Default)]
pub(crate) struct BackupBuilder {
    /// Paths inside the database's folder, with their contents.
    pub files: Vec<(String, Vec<u8>)>,
    /// As before 2018: each file compressed and followed by a trailer, and the directory in UTF-16.
    pub old: bool,
    /// Without the padding to whole pages, as writers other than Power BI leave it.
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
        const DATABASE_XML: &str = "<Load><ddl200:CompatibilityLevel xmlns:ddl200=\"urn:x\">1567\
                                </ddl200:CompatibilityLevel></Load>";

        let mut files = vec![("db.db.xml".to_owned(), DATABASE_XML.as_bytes())];
        for (path, content) in &self.files {
            files.push((format!("db\\{path}"), content));
        }

        // The first page is left for the header.
        let mut out = vec![0; PAGE_BYTES];
        let mut directory = String::new();
        let mut log = String::new();
        for (key, (path, content)) in files.into_iter().enumerate() {
            let stored = if self.old { &xpress8(content) } else { content };
            directory += &self.append(&key.to_string(), stored, &mut out);
            log += &format!(
                "<BackupFile><Path>C:\\{}</Path><StoragePath>{key}</StoragePath>\
             <Size>{}</Size></BackupFile>",
                quick_xml::escape::escape(path),
                content.len()
            );
        }

        let log = utf16(&format!("\u{feff}<BackupLog>{log}</BackupLog>"));
        directory += &self.append("LOG", &log, &mut out);
        self.pad(&mut out);

        let directory = format!("<VirtualDirectory>{directory}</VirtualDirectory>");
        let directory = if self.old {
            utf16(&directory)
        } else {
            directory.into_bytes()
        };
        let header = self.header(out.len(), directory.len());
        out[..header.len()].copy_from_slice(&header);
        out.extend(directory);
        self.pad(&mut out);
        out
    }

    /// Appends a file, and returns its entry for the directory.
    fn append(&self, key: &str, stored: &[u8], out: &mut Vec<u8>) -> String {
        let offset = out.len();
        out.extend_from_slice(stored);
        if self.old {
            let trailer = [0xcc; 4];
            out.extend(trailer);
        }

        let size = out.len() - offset;
        format!(
            "<BackupFile><Path>{key}</Path><Size>{size}</Size>\
         <m_cbOffsetHeader>{offset}</m_cbOffsetHeader></BackupFile>"
        )
    }

    fn pad(&self, out: &mut Vec<u8>) {
        if !self.unpadded {
            out.resize(out.len().next_multiple_of(PAGE_BYTES), 0);
        }
    }

    fn header(&self, directory_offset: usize, directory_size: usize) -> Vec<u8> {
        let old = self.old;
        utf16(&format!(
            "{UNCOMPRESSED}<BackupLog><ErrorCode>{old}</ErrorCode>\
         <ApplyCompression>{old}</ApplyCompression><EncryptionFlag>false</EncryptionFlag>\
         <m_cbOffsetHeader>{directory_offset}</m_cbOffsetHeader>\
         <DataSize>{directory_size}</DataSize></BackupLog>"
        ))
    }
}
