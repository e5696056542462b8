//! A stored value, and how it is shown.

use jiff::{SignedDuration, civil};

use crate::model::DataType;

/// A decimal is stored as a whole number of ten-thousandths.
const DECIMAL_SCALE: u32 = 10_000;
/// The largest power of ten that scales a computed value.
const MAX_EXPONENT: f64 = 18.0;
/// A date and time is stored as the days since this moment.
const EPOCH: civil::DateTime = civil::datetime(1899, 12, 30, 0, 0, 0, 0);

/// A value as the engine stores it. What it means depends on the type of its column.
#[derive(Debug, Clone, PartialEq)]
pub(crate) enum StoredValue {
    Integer(i128),
    Real(f64),
    Text(String),
}

impl StoredValue {
    /// The value of `id` in a column without a dictionary, which is `(id + base) / magnitude`.
    /// `magnitude` is a power of ten, so whole numbers are scaled without rounding.
    pub fn computed(id: i64, base: i64, magnitude: f64, data_type: DataType) -> Option<Self> {
        let exponent = magnitude.log10().round();
        if !(-MAX_EXPONENT..=MAX_EXPONENT).contains(&exponent) {
            return None;
        }

        let number = i128::from(id) + i128::from(base);
        let scale = 10i128.pow(exponent.abs() as u32);
        Some(if exponent <= 0.0 {
            Self::Integer(number * scale)
        } else if matches!(
            data_type,
            DataType::Int64 | DataType::Decimal | DataType::Boolean
        ) {
            Self::Integer(number / scale)
        } else {
            Self::Real(number as f64 / scale as f64)
        })
    }

    /// As text, the same in every locale.
    pub fn display(self, data_type: DataType) -> String {
        match (self, data_type) {
            (Self::Text(_), DataType::Binary) => "(binary)".to_owned(),
            (Self::Text(text), _) => text,
            (Self::Integer(number), DataType::Decimal) => display_decimal(number),
            (Self::Integer(number), DataType::Int64) => number.to_string(),
            (Self::Integer(number), _) => display_real(number as f64, data_type),
            (Self::Real(number), _) => display_real(number, data_type),
        }
    }
}

fn display_real(real: f64, data_type: DataType) -> String {
    match data_type {
        DataType::Boolean if real == 0.0 => "False".to_owned(),
        DataType::Boolean => "True".to_owned(),
        DataType::DateTime => display_date_time(real).unwrap_or_else(|| display_number(real)),
        DataType::Decimal => display_number(real / f64::from(DECIMAL_SCALE)),
        _ => display_number(real),
    }
}

/// Very small and very large numbers get an exponent.
fn display_number(real: f64) -> String {
    if real == 0.0 || (1e-7..1e21).contains(&real.abs()) {
        real.to_string()
    } else {
        format!("{real:e}")
    }
}

fn display_decimal(ten_thousandths: i128) -> String {
    let sign = if ten_thousandths < 0 { "-" } else { "" };
    let whole = ten_thousandths.unsigned_abs() / u128::from(DECIMAL_SCALE);
    let fraction = ten_thousandths.unsigned_abs() % u128::from(DECIMAL_SCALE);

    let text = format!("{sign}{whole}.{fraction:04}");
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// To the second, and without the time if that is midnight. None outside the years 1 to 9999.
fn display_date_time(days: f64) -> Option<String> {
    const SECONDS_PER_DAY: f64 = 86_400.0;

    let since_epoch = SignedDuration::try_from_secs_f64((days * SECONDS_PER_DAY).round()).ok()?;
    let moment = EPOCH.checked_add(since_epoch).ok()?;
    if moment.year() < 1 {
        None
    } else if moment.time() == civil::Time::midnight() {
        Some(moment.date().to_string())
    } else {
        Some(format!("{} {}", moment.date(), moment.time()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_has_its_own_form() {
        let cases = [
            (StoredValue::Integer(-12_500), DataType::Decimal, "-1.25"),
            (StoredValue::Integer(1_000_000), DataType::Decimal, "100"),
            (StoredValue::Integer(0), DataType::Decimal, "0"),
            (
                StoredValue::Integer(i64::MAX.into()),
                DataType::Int64,
                "9223372036854775807",
            ),
            (StoredValue::Integer(-1), DataType::Boolean, "True"),
            (StoredValue::Real(1e300), DataType::Double, "1e300"),
            (StoredValue::Integer(0), DataType::DateTime, "1899-12-30"),
            (
                StoredValue::Real(36_585.75),
                DataType::DateTime,
                "2000-02-29 18:00:00",
            ),
            (
                StoredValue::Real(45_657.999_999_9),
                DataType::DateTime,
                "2025-01-01",
            ),
            (
                StoredValue::Real(-0.25),
                DataType::DateTime,
                "1899-12-29 18:00:00",
            ),
            (
                StoredValue::Integer(-693_593),
                DataType::DateTime,
                "0001-01-01",
            ),
            (
                StoredValue::Integer(-693_594),
                DataType::DateTime,
                "-693594",
            ),
            (
                StoredValue::Integer(2_958_465),
                DataType::DateTime,
                "9999-12-31",
            ),
            (
                StoredValue::Integer(2_958_466),
                DataType::DateTime,
                "2958466",
            ),
            (StoredValue::Real(1e300), DataType::DateTime, "1e300"),
            (StoredValue::Real(f64::NAN), DataType::DateTime, "NaN"),
            (
                StoredValue::Text("AAEC".into()),
                DataType::Binary,
                "(binary)",
            ),
        ];
        for (value, data_type, shown) in cases {
            assert_eq!(value.display(data_type), shown);
        }
    }

    #[test]
    fn a_computed_value_is_scaled_without_rounding() {
        let computed = |magnitude, data_type| {
            StoredValue::computed(5, 9_007_199_254_740_990, magnitude, data_type)
        };
        assert_eq!(
            computed(0.01, DataType::Int64),
            Some(StoredValue::Integer(900_719_925_474_099_500))
        );
        assert_eq!(
            StoredValue::computed(5, 120, 100.0, DataType::Double),
            Some(StoredValue::Real(1.25))
        );
        assert_eq!(computed(0.0, DataType::Double), None);
    }
}
