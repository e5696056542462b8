use std::sync::{Arc, Mutex};

use super::*;
use crate::output::to_json;
use crate::read::MemoryFiles;
use crate::read::datamodel::testing::SHOP;

const STAGES: &str = "[[stage]]\nname = 'Dev'\n[[stage]]\nname = 'Live'
    source-rule = [{ from = 'shop.database.windows.net', to = 'sql-test' }]\n";

/// The phases that a change of configuration goes through. It must end as a fresh opening would.
fn phases_of_change(before: &str, after: &str, stage: Option<&str>) -> Vec<Phase> {
    let files = MemoryFiles::new()
        .with("shop.pbix", SHOP)
        .with("old/shop.pbix", SHOP);
    let heard = Arc::new(Mutex::new(Vec::new()));
    let listener = Arc::clone(&heard);
    let options = Options {
        stage: stage.map(Into::into),
        ..Options::new()
    }
    .baseline(["old/shop.pbix"])
    .on_progress(move |progress| listener.lock().unwrap().push(progress.phase));
    let open =
        |toml: &str| Analysis::open(&files, &["shop.pbix"], &options.clone().config(toml)).unwrap();
    let result = |analysis: &Analysis| {
        (
            to_json(&analysis.summary()),
            format!("{:?}", analysis.pipeline),
        )
    };
    let (mut changed, fresh) = (open(before), open(after));
    assert_ne!(result(&changed), result(&fresh));
    heard.lock().unwrap().clear();
    changed.configure(after).unwrap();
    assert_eq!(result(&changed), result(&fresh));
    heard.lock().unwrap().clone()
}

#[test]
fn a_new_profile_reruns_only_the_checks() {
    let answers = "[profile]\ngateway = 'none'\nlicence = 'pro'\n[[host]]\nname = '*.windows.net'\nneeds-gateway = true\n";
    assert_eq!(phases_of_change("", answers, None), [Phase::Checks]);
    for stage in [None, Some("Live")] {
        for after in [
            format!("{answers}{STAGES}"),
            format!("{STAGES}profile = {{ production = false }}"),
        ] {
            assert_eq!(phases_of_change(STAGES, &after, stage), [Phase::Checks]);
        }
    }
}

#[test]
fn a_new_rule_traces_the_lineage_again() {
    let after = STAGES.replace("sql-test", "sql-live");
    assert_eq!(
        phases_of_change(STAGES, &after, Some("Live")),
        [Phase::Lineage, Phase::Checks]
    );
}
