use crate::checks::{Check, Context, Findings, Need, Severity};
use crate::model::{DataType, StorageMode};

pub(super) const CHECK: Check = Check {
    id: "relationship-type-mismatch",
    severity: Severity::Warning,
    needs: &[Need::Model],
    title: "Relationship between different types",
    finds: "A relationship whose two columns have different data types.",
    why: "Keys that look equal may not match, so rows fall under a blank. Direct Lake refuses such a \
          relationship.",
    fix: "Give both columns the same data type.",
    sources: &[
        "https://learn.microsoft.com/fabric/fundamentals/direct-lake-overview",
        "https://github.com/microsoft/Analysis-Services/blob/master/BestPracticeRules/BPARules.json",
    ],
    run,
};

fn run(cx: &Context, out: &mut Findings) {
    let ws = cx.workspace;
    for join in cx.joins().iter().filter(|join| !join.automatic) {
        let (from, to) = (ws[join.from].data_type, ws[join.to].data_type);
        let Some((from_name, to_name)) = name(from).zip(name(to)).filter(|_| from != to) else {
            continue;
        };
        let modes = [join.from, join.to].map(|column| ws[column.table].mode());
        let severity = if modes.contains(&Some(StorageMode::DirectLake)) {
            Severity::Error
        } else if super::is_numeric(from)
            && super::is_numeric(to)
            && modes == [Some(StorageMode::Import); 2]
        {
            Severity::Info
        } else {
            Severity::Warning
        };
        let message = format!(
            "{} is {from_name}, but is related to {}, which is {to_name}.",
            cx.label(join.from),
            cx.label(join.to)
        );
        out.add(join.id, message)
            .also([join.from, join.to])
            .severity(severity);
    }
}

fn name(data_type: DataType) -> Option<&'static str> {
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
            .edit_column("Sales[Key]", |it| it.data_type = DataType::Int64)
            .edit_column("Item[Key]", |it| it.data_type = to)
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
