//! The table walk, against SQLite itself.

use proptest::prelude::*;
use rusqlite::types::Value as Stored;

use super::seeded;
use crate::read::datamodel::sqlite::{Database, Value};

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

fn owned(value: Value) -> Stored {
    match value {
        Value::Null => Stored::Null,
        Value::Integer(number) => Stored::Integer(number),
        Value::Real(number) => Stored::Real(number),
        Value::Text(text) => Stored::Text(String::from_utf8(text.to_vec()).unwrap()),
        Value::Blob(bytes) => Stored::Blob(bytes.to_vec()),
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn the_walk_finds_the_rows_that_sqlite_does(
        page_size in prop::sample::select(vec![512, 1024, 4096, 65536]),
        rows in prop::collection::btree_map(any::<i64>(), (stored(), stored()), 0..400),
    ) {
        let mut sqlite = rusqlite::Connection::open_in_memory().unwrap();
        sqlite.execute_batch(&format!("PRAGMA page_size = {page_size}; CREATE TABLE t(ID INTEGER PRIMARY KEY, a, b)")).unwrap();
        for (id, (a, b)) in &rows {
            sqlite.execute("INSERT INTO t VALUES (?, ?, ?)", (id, a, b)).unwrap();
        }
        // These leave stale rows in free pages, and records that are shorter than their table.
        sqlite.execute_batch("DELETE FROM t WHERE ID % 3 = 0; ALTER TABLE t ADD c; UPDATE t SET c = a WHERE ID % 5 = 0").unwrap();
        let mut query = sqlite.prepare("SELECT * FROM t ORDER BY ID").unwrap();
        let row = |row: &rusqlite::Row| Ok((row.get(0)?, [row.get(1)?, row.get(2)?, row.get(3)?]));
        let expected: Vec<(i64, [Stored; 3])> = query.query_map([], row).unwrap().map(Result::unwrap).collect();
        drop(query);

        let bytes = sqlite.serialize("main").unwrap().to_vec();
        let database = Database::open(&bytes).unwrap();
        let rows = database.rows("T").unwrap();
        let found: Vec<_> = rows.iter().map(|row| (row.id, ["a", "b", "c"].map(|name| owned(row.get(name))))).collect();
        prop_assert_eq!(found, expected);
    }
}

#[test]
fn a_page_that_is_its_own_child_is_damage() {
    let mut bytes =
        crate::read::datamodel::testing::database(&serde_json::json!({ "T": [{ "ID": 1 }] }));
    bytes[4096..4096 + 12].copy_from_slice(&[5, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 2]);
    assert!(Database::open(&bytes).unwrap().rows("T").is_err());
}
