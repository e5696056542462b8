use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::lineage::Join;
use crate::model::{DataType, StorageMode};

pub(super) const CHECK: Check = Check {
    id: "relationship-type-mismatch",
    severity: Severity::Warning,
    needs: &[Need::Model],
    title: "Relationship between different types",
    finds: "A relationship whose two columns have different data types.",
    why: "Keys that look equal may not match, so rows fall under a blank. Direct Lake refuses such \
        a relationship.",
    fix: "Give both columns the same data type.",
    sources: &[
        "https://learn.microsoft.com/fabric/fundamentals/direct-lake-overview",
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    for join in cx.joins().iter().filter(|join| !join.automatic) {
        if let Some(from_type) = describe(cx.workspace[join.from].data_type)
            && let Some(to_type) = describe(cx.workspace[join.to].data_type)
            && from_type != to_type
        {
            let message = format!(
                "{} is {from_type}, but is related to {}, which is {to_type}.",
                cx.label(join.from),
                cx.label(join.to)
            );
            out.add(join.id, message)
                .also([join.from, join.to])
                .severity(severity(cx, join));
        }
    }
}

fn severity(cx: &Context, join: &Join) -> Severity {
    let keys = [join.from, join.to];
    let modes = keys.map(|key| cx.workspace[key.table].mode());
    let are_numeric = keys
        .iter()
        .all(|key| super::is_numeric(cx.workspace[*key].data_type));

    if modes.contains(&Some(StorageMode::DirectLake)) {
        Severity::Error
    } else if are_numeric && modes == [Some(StorageMode::Import); 2] {
        Severity::Info
    } else {
        Severity::Warning
    }
}

/// None for a type that may be any.
fn describe(data_type: DataType) -> Option<&'static str> {
    Some(match data_type {
        DataType::String => "text",
        DataType::Int64 => "a whole number",
        DataType::Double => "a decimal number",
        DataType::Decimal => "a fixed decimal number",
        DataType::DateTime => "a date",
        DataType::Boolean => "true or false",
        DataType::Binary => "binary",
        DataType::Unknown | DataType::Variant => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::fixture::Fixture;

    fn related(to: DataType) -> Fixture {
        let fixture = Fixture::new().relationship("Sales[Key]", "Item[Key]");
        fixture
            .edit_column("Sales[Key]", |column| column.data_type = DataType::Int64)
            .edit_column("Item[Key]", |column| column.data_type = to)
    }

    #[test]
    fn the_severity_follows_the_types_and_the_mode() {
        related(DataType::String).assert_fires(&CHECK, Severity::Warning, "which is text");
        related(DataType::Double).assert_fires(&CHECK, Severity::Info, "decimal");
        related(DataType::Double)
            .mode("Sales", StorageMode::DirectLake)
            .assert_fires(&CHECK, Severity::Error, "decimal");
    }

    #[test]
    fn equal_or_unknown_types_pass() {
        related(DataType::Int64).assert_silent(&CHECK);
        related(DataType::Unknown).assert_silent(&CHECK);
    }
}
