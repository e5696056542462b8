//! The engine as WebAssembly in a browser's worker, where `usize` has 32 bits and the stack is small.
#![cfg(target_arch = "wasm32")]

use pbix_preflight::{Analysis, Error, Kind, MemoryFiles, Options, Verdict};
use wasm_bindgen_test::{wasm_bindgen_test, wasm_bindgen_test_configure};

wasm_bindgen_test_configure!(run_in_dedicated_worker);

const SHOP: &[u8] = include_bytes!("fixtures/shop.pbix");

fn open(bytes: impl Into<Vec<u8>>) -> Result<Analysis, Error> {
    Analysis::open(
        &MemoryFiles::new().with("file", bytes),
        &["file"],
        &Options::new().scan_data(true),
    )
}

fn model(m: &str, measures: impl IntoIterator<Item = String>) -> Analysis {
    let measures = measures
        .into_iter()
        .enumerate()
        .map(|(at, dax)| serde_json::json!({ "name": format!("m{at}"), "expression": dax }));
    let table = serde_json::json!({
        "name": "T",
        "columns": [{ "name": "a", "sourceColumn": "a" }],
        "measures": measures.collect::<Vec<_>>(),
        "partitions": [{ "name": "T", "source": { "type": "m", "expression": m } }],
    });
    open(serde_json::json!({ "model": { "tables": [table] } }).to_string()).unwrap()
}

fn nested(open: &str, inner: &str, close: &str, depth: usize) -> String {
    format!("{}{inner}{}", open.repeat(depth), close.repeat(depth))
}

#[wasm_bindgen_test]
fn a_pbix_gives_its_model_values_and_impact() {
    let analysis = open(SHOP).unwrap();
    let whole = analysis.inspect();
    assert_eq!(
        whole.models[0]
            .tables
            .iter()
            .map(|table| table.rows)
            .collect::<Vec<_>>(),
        [Some(4), Some(12)]
    );
    assert!(
        whole
            .summary
            .findings
            .iter()
            .any(|finding| finding.check == "sensitive-values-exposed")
    );
    assert!(
        analysis
            .impact("Sales[Revenue]")
            .unwrap()
            .affected
            .iter()
            .any(|entry| entry.kind == Kind::Visual)
    );
}

#[wasm_bindgen_test]
fn a_file_cut_short_anywhere_is_refused_or_has_a_gap() {
    for length in (0..SHOP.len()).step_by(97) {
        assert!(
            open(&SHOP[..length]).map_or(true, |analysis| !analysis.summary().gaps.is_empty()),
            "{length}"
        );
    }
}

#[wasm_bindgen_test]
fn nesting_within_the_limit_is_read() {
    let dax = [
        nested("(", "1", ")", 250),
        nested("CALCULATE(", "SUM(T[a])", ")", 120),
    ];
    let m = nested("Table.Buffer(", "#table({\"a\"}, {})", ")", 120);
    assert_eq!(model(&m, dax).summary().gaps, []);
}

#[wasm_bindgen_test]
fn nesting_past_the_limit_is_a_gap_and_no_overflow() {
    let deep = |open, close| nested(open, "1", close, 20_000);
    assert_eq!(
        model("1", [deep("IF(", ")")]).verdict(),
        Verdict::Incomplete
    );
    for m in [deep("{", "}"), deep("each ", ""), deep("let a = ", " in a")] {
        assert_eq!(model(&m, []).verdict(), Verdict::Incomplete);
    }
    assert!(open(nested("{\"model\":", "1", "}", 20_000)).is_err());
}

#[wasm_bindgen_test]
fn deep_or_long_sql_and_endless_recursion_do_not_overflow() {
    let sql = |text: String| format!("Sql.Database(\"s\", \"d\", [Query = \"{text}\"])");
    let queries = [
        sql(format!(
            "select {} as a from t",
            nested("(", "x", ")", 5_000)
        )),
        sql(format!("select x{} as a from t", " + x".repeat(50_000))),
        sql(format!(
            "select a from t{}",
            " union select a from t".repeat(10_000)
        )),
        sql(nested("select a from (", "select a from t", ") x", 250)),
        "let f = (x) => @f(x), s = Sql.Database(\"s\", \"d\") in f(s)".to_owned(),
    ];
    for m in queries {
        assert_eq!(model(&m, []).summary().sources.len(), 1);
    }
}

#[wasm_bindgen_test]
fn long_chains_use_no_recursion() {
    let steps: String = (1..=5_000)
        .map(|at| format!(", s{at} = Table.Buffer(s{})", at - 1))
        .collect();
    let m = format!("let s0 = Csv.Document(File.Contents(\"a.csv\")){steps} in s5000");
    let measures = (0..10_000).map(|at| {
        if at == 0 {
            "SUM(T[a])".to_owned()
        } else {
            format!("[m{}]", at - 1)
        }
    });
    assert_eq!(
        model(&m, measures).impact("T[a]").unwrap().affected.len(),
        10_000
    );
}
