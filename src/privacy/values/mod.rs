//! Finds personal data by value, whatever its column is called. The result holds kinds and shares, never a value.

mod identifiers;
mod shapes;
#[cfg(test)]
mod tests;

use foldhash::HashMap;

use self::shapes::SHAPES;
use super::secrets;
use crate::error::Result;
pub(crate) use crate::model::{ColumnValues, ValueKind, ValueScan};
use crate::model::{DataType, FieldName, Gap, GapScope, Model};
use crate::read::datamodel::{self, Preview, Sample};
use crate::read::{FileSource, Progress};

/// Distinct values looked at in each column.
const SAMPLE_SIZE: usize = 200;

/// Samples the dictionaries of a model's cached columns. None for a model without stored data.
pub(crate) fn scan(
    files: &dyn FileSource,
    model: &Model,
    progress: &(dyn Fn(Progress) + Sync),
) -> Option<ValueScan> {
    let file = &model.data.as_ref()?.file;
    let (mut found, mut gaps) = (HashMap::default(), Vec::new());
    let mut visit = |Sample {
                         column,
                         data_type,
                         values,
                     }| match values {
        Ok(values) => {
            found.extend(judge(&column, data_type, &values).map(|values| (column, values)))
        }
        Err(error) => gaps.push(Gap::new(
            GapScope::Data,
            file,
            format!("Values of {column}"),
            error,
        )),
    };
    if let Err(error) = datamodel::sample(files, model, SAMPLE_SIZE, progress, &mut visit) {
        gaps.push(Gap::new(GapScope::Data, file, "Stored values", error));
    }
    let columns = model.tables.iter().flat_map(|table| {
        table
            .columns
            .iter()
            .map(|column| FieldName::new(&table.name, &column.name))
    });
    Some(ValueScan {
        columns: columns.filter_map(|column| found.remove(&column)).collect(),
        gaps,
    })
}

/// The kind that most of the values have, if there is one and chance cannot explain it.
fn judge(column: &FieldName, data_type: DataType, values: &[String]) -> Option<ColumnValues> {
    let values: Vec<&str> = values
        .iter()
        .map(|value| value.trim())
        .filter(|value| !value.is_empty())
        .collect();
    let possible = SHAPES
        .iter()
        .filter(|shape| data_type == DataType::String || shape.may_be_number);
    possible.into_iter().find_map(|shape| {
        let hits = values.iter().filter(|value| (shape.fits)(value)).count();
        let percent = (100 * hits).checked_div(values.len())? as u8;
        let found = ColumnValues {
            column: column.clone(),
            kind: shape.kind,
            percent,
            sampled: values.len() as u32,
        };
        (hits >= shape.fewest && percent >= shape.least_percent).then_some(found)
    })
}

/// The first rows of a table, with any access token or key among them masked.
pub(crate) fn preview(
    files: &dyn FileSource,
    model: &Model,
    table: &str,
    rows: usize,
    progress: &(dyn Fn(Progress) + Sync),
) -> Result<Preview> {
    let mut preview = datamodel::preview(files, model, table, rows, progress)?;
    let cells = preview
        .columns
        .iter_mut()
        .flat_map(|column| &mut column.values);
    cells.flatten().for_each(secrets::mask_text);
    Ok(preview)
}
