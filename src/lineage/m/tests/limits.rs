//! Long chains are followed, and what would explode is not.
//!
//! Optimised, each test runs on a stack the size of WebAssembly's.

use super::*;

/// Traces the file on a small stack.
fn built(file: Fixture) -> Lineage {
    // Unoptimised, the SQL parser's frames are many times their real size.
    let mebibytes = if cfg!(debug_assertions) { 4 } else { 1 };
    let thread = std::thread::Builder::new().stack_size(mebibytes << 20);
    thread
        .spawn(move || file.build().1)
        .unwrap()
        .join()
        .unwrap()
}

/// A `let` of `count` steps after the first, in reverse order. In a step, `$` is the one before.
fn steps(first: &str, count: usize, step: impl Fn(usize) -> String) -> String {
    let steps: String = (1..=count)
        .rev()
        .map(|n| format!("s{n} = {}, ", step(n).replace('$', &format!("s{}", n - 1))))
        .collect();
    format!("let {steps}s0 = {first} in s{count}")
}

#[test]
fn a_long_chain_of_steps_is_followed() {
    let m = steps(&sql("a"), 5000, |n| match n {
        5000 => r#"Table.RenameColumns($, {"c4999", "X"})"#.into(),
        _ => format!(r#"Table.AddColumn($, "c{n}", each [c{}] + 1)"#, n - 1),
    });
    assert_eq!(origins(&built(loading(&m)), "T[X]"), ["s.a[c0]"]);
}

#[test]
fn a_long_chain_of_queries_is_followed() {
    let chain = (0..5000).fold(loading("Q0"), |file, n| {
        file.shared_query(&format!("Q{n}"), &format!("Table.Combine({{Q{}}})", n + 1))
    });
    assert_eq!(
        origins(&built(chain.shared_query("Q5000", &sql("a"))), "T[X]"),
        ["s.a[X]"]
    );
}

#[test]
fn what_doubles_at_each_step_becomes_unknown() {
    for (first, step) in [
        ("\"ab\"", "$ & $"),
        ("{\"a\"}", "$ & $"),
        ("(x) => x", "(x) => $(x) & $(x)"),
        ("\"a\"", "Text.Replace($, \"a\", \"aaa\")"),
    ] {
        let value = steps(first, 60, |_| step.into());
        let argument = if first.contains("=>") {
            format!("({value})(\"a\")")
        } else {
            value
        };
        let lineage = built(loading(&format!("Csv.Document(Web.Contents({argument}))")));
        assert_eq!(
            lineage.m.sources().next().unwrap().1.calls[0].resolution,
            Resolution::Unset,
            "{step}"
        );
    }
}

#[test]
fn a_source_beyond_the_limits_is_a_gap() {
    let m = steps(&format!("() => {}", sql("a")), 400, |_| {
        "() => Table.Buffer(List.Transform({1}, each $()){0})".into()
    });
    assert_eq!(built(loading(&format!("({m})()"))).gaps.len(), 1);
}

#[test]
fn cycles_and_recursion_end() {
    let file =
        loading("let a = b, b = a, f = (n) => if n then @f(n) else A in Table.Combine({a, f(b)})");
    let lineage = built(file.shared_query("A", "B").shared_query("B", "A"));
    assert!(
        matches!(traced(&lineage, "T[X]"), Traced::ToQuery(reason) if reason.contains("itself"))
    );
}

#[test]
fn sql_at_its_limits_fits_the_stack() {
    let nested = format!(
        "{}select X from t{}",
        "select * from (".repeat(14),
        ") q".repeat(14)
    );
    let chain = format!("select X{} as X from t", " + X".repeat(3900));
    for sql in [nested, chain] {
        assert_eq!(
            origins(
                &built(loading(&format!(r#"Odbc.Query("dsn=a", "{sql}")"#))),
                "T[X]"
            ),
            ["t[X]"]
        );
    }
}
