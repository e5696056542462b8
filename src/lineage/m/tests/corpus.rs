//! Real queries: all parse, and most columns are traced.

use super::*;
use crate::model::GapScope;
use crate::{Analysis, MemoryFiles, Options};

#[test]
#[ignore = "needs PBIX_CORPUS"]
fn every_query_parses_and_nine_columns_in_ten_are_traced() {
    let mut queries = 0;
    let mut to_source = 0;
    let mut no_source = 0;
    let mut to_query = 0;
    let files = crate::corpus::files(&["pbix", "pbit", "pbip", "other"]);
    for path in &files {
        let name = path.file_name().unwrap().to_str().unwrap();
        let file = MemoryFiles::new().with(name, std::fs::read(path).unwrap());
        let Ok(Analysis {
            workspace, lineage, ..
        }) = Analysis::open(&file, &[name], &Options::new())
        else {
            assert!(name.starts_with("encrypted"), "{name}");
            continue;
        };
        assert_eq!(
            lineage.gaps.iter().find(|gap| gap.scope == GapScope::Query),
            None
        );
        assert_eq!(lineage.m.missing_columns, [], "{name}");
        queries += lineage
            .m
            .queries()
            .filter(|query| query.tree.is_some())
            .count();
        for (id, _) in workspace
            .models()
            .flat_map(|(model, _)| workspace.model_columns(model))
        {
            match lineage.m.column(id).map(|trace| &trace.traced) {
                Some(Traced::ToSourceColumns) => to_source += 1,
                Some(Traced::NoSource) => no_source += 1,
                Some(Traced::ToQuery(reason)) => {
                    println!("{name}: {}: {reason}", lineage.graph.label(id));
                    to_query += 1;
                }
                None => {}
            }
        }
    }
    println!(
        "{queries} queries. Columns: {to_source} to source columns, \
         {no_source} with none, {to_query} to the query"
    );
    assert!(to_query * 10 < to_source + no_source + to_query);
}
