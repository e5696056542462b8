//! The table walk, against SQLite itself.

use std::collections::BTreeMap;

use proptest::prelude::*;
use rusqlite::Connection;
use rusqlite::types::Value as Stored;

use super::seeded;
use crate::read::datamodel::sqlite::{Database, SqlValue};

fn stored() -> impl Strategy<Value = Stored> {
    prop_oneof![
        Just(Stored::Null),
        (any::<i64>(), 0..64).prop_map(|(number, shift)| Stored::Integer(number >> shift)),
        (-1e9..1e9).prop_map(Stored::Real),
        (prop_oneof![4 => 0..20usize, 1 => 0..3000usize])
            .prop_map(|len| Stored::Text("é1".repeat(len))),
        prop::collection::vec(any::<u8>(), 0..40).prop_map(Stored::Blob),
    ]
}

fn owned(value: SqlValue) -> Stored {
    match value {
        SqlValue::Null => Stored::Null,
        SqlValue::Integer(number) => Stored::Integer(number),
        SqlValue::Real(number) => Stored::Real(number),
        SqlValue::Text(text) => Stored::Text(String::from_utf8(text.to_vec()).unwrap()),
        SqlValue::Blob(bytes) => Stored::Blob(bytes.to_vec()),
    }
}

/// The id of a row of the table `t`, and its columns `a`, `b` and `c`.
type TestRow = (i64, [Stored; 3]);

/// Fills the table `t`, then deletes and changes some rows. That leaves stale rows in free pages,
/// and records that are shorter than their table.
fn edited_database(page_size: u32, rows: &BTreeMap<i64, (Stored, Stored)>) -> Connection {
    let sqlite = Connection::open_in_memory().unwrap();
    let create =
        format!("PRAGMA page_size = {page_size}; CREATE TABLE t(ID INTEGER PRIMARY KEY, a, b)");
    sqlite.execute_batch(&create).unwrap();

    for (id, (a, b)) in rows {
        sqlite
            .execute("INSERT INTO t VALUES (?, ?, ?)", (id, a, b))
            .unwrap();
    }

    let edit = "DELETE FROM t WHERE ID % 3 = 0;
                ALTER TABLE t ADD c;
                UPDATE t SET c = a WHERE ID % 5 = 0";
    sqlite.execute_batch(edit).unwrap();
    sqlite
}

fn rows_by_sqlite(sqlite: &Connection) -> Vec<TestRow> {
    let mut query = sqlite.prepare("SELECT * FROM t ORDER BY ID").unwrap();
    let rows = query.query_map([], |row| {
        Ok((row.get(0)?, [row.get(1)?, row.get(2)?, row.get(3)?]))
    });
    rows.unwrap().map(Result::unwrap).collect()
}

fn rows_by_walk(bytes: &[u8]) -> Vec<TestRow> {
    let database = Database::open(bytes).unwrap();
    let rows = database.rows("T").unwrap();
    rows.iter()
        .map(|row| (row.id, ["a", "b", "c"].map(|name| owned(row.get(name)))))
        .collect()
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_walk_finds_the_rows_that_sqlite_does(
        page_size in prop::sample::select(vec![512u32, 1024, 4096, 65536]),
        rows in prop::collection::btree_map(any::<i64>(), (stored(), stored()), 0..400),
    ) {
        let mut sqlite = edited_database(page_size, &rows);
        let bytes = sqlite.serialize("main").unwrap().to_vec();
        prop_assert_eq!(rows_by_walk(&bytes), rows_by_sqlite(&sqlite));
    }
}

#[test]
fn a_page_that_is_its_own_child_is_damage() {
    let mut bytes =
        crate::read::datamodel::testing::database(&serde_json::json!({ "T": [{ "ID": 1 }] }));

    // Page 2 becomes an interior page with no cells, whose rightmost child is page 2.
    bytes[4096..4096 + 12].copy_from_slice(&[5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2]);
    assert!(Database::open(&bytes).unwrap().rows("T").is_err());
}
