//! A stored value, and how it is shown.

use crate::model::DataType;

#[derive(Debug, Clone, PartialEq)]
pub(crate) enum Value {
    Integer(i128),
    Real(f64),
    Text(String),
}

impl Value {
    /// The value of `id` in a column without a dictionary. `magnitude` is a power of ten.
    pub fn computed(id: i64, base: i64, magnitude: f64, data_type: DataType) -> Option<Self> {
        let number = i128::from(id) + i128::from(base);
        let power = Some(magnitude.log10().round()).filter(|power| power.abs() <= 18.0)? as i32;
        let scale = 10i128.pow(power.unsigned_abs());
        Some(match data_type {
            _ if power <= 0 => Self::Integer(number * scale),
            DataType::Int64 | DataType::Decimal | DataType::Boolean => {
                Self::Integer(number / scale)
            }
            _ => Self::Real(number as f64 / scale as f64),
        })
    }

    /// As text, the same in every locale.
    pub fn display(self, data_type: DataType) -> String {
        let real = match self {
            Self::Text(_) if data_type == DataType::Binary => return "(binary)".to_owned(),
            Self::Text(text) => return text,
            Self::Integer(number) if data_type == DataType::Decimal => {
                return ten_thousandths(number);
            }
            Self::Integer(number) if data_type == DataType::Int64 => return number.to_string(),
            Self::Integer(number) => number as f64,
            Self::Real(number) => number,
        };
        match data_type {
            DataType::Boolean => if real == 0.0 { "False" } else { "True" }.to_owned(),
            DataType::DateTime => date_time(real).unwrap_or_else(|| number(real)),
            DataType::Decimal => number(real / 1e4),
            _ => number(real),
        }
    }
}

fn number(real: f64) -> String {
    if real == 0.0 || (1e-7..1e21).contains(&real.abs()) {
        real.to_string()
    } else {
        format!("{real:e}")
    }
}

fn ten_thousandths(number: i128) -> String {
    let (sign, size) = (if number < 0 { "-" } else { "" }, number.unsigned_abs());
    let text = format!("{sign}{}.{:04}", size / 10_000, size % 10_000);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// `days` counts from 30 December 1899. A time of midnight is left out.
fn date_time(days: f64) -> Option<String> {
    const DAY: i64 = 86_400;
    /// From 1 March of the year 0: with years that start in March, a leap day is the last of its year.
    const EPOCH: i64 = 693_899;
    let seconds = (-693_593.0..2_958_466.0)
        .contains(&days)
        .then_some((days * DAY as f64).round() as i64)?;
    let (day, time) = (seconds.div_euclid(DAY) + EPOCH, seconds.rem_euclid(DAY));
    let century = (4 * day + 3) / 146_097;
    let day = day - century * 146_097 / 4;
    let year = (4 * day + 3) / 1461;
    let day = day - year * 1461 / 4;
    let month = (5 * day + 2) / 153;
    let day = day - (153 * month + 2) / 5 + 1;
    let date = format!(
        "{:04}-{:02}-{day:02}",
        100 * century + year + month / 10,
        (month + 2) % 12 + 1
    );
    Some(if time == 0 {
        date
    } else {
        format!(
            "{date} {:02}:{:02}:{:02}",
            time / 3600,
            time / 60 % 60,
            time % 60
        )
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_type_has_its_own_form() {
        let cases = [
            (Value::Integer(-12_500), DataType::Decimal, "-1.25"),
            (Value::Integer(1_000_000), DataType::Decimal, "100"),
            (Value::Integer(0), DataType::Decimal, "0"),
            (
                Value::Integer(i64::MAX.into()),
                DataType::Int64,
                "9223372036854775807",
            ),
            (Value::Integer(-1), DataType::Boolean, "True"),
            (Value::Real(1e300), DataType::Double, "1e300"),
            (Value::Integer(0), DataType::DateTime, "1899-12-30"),
            (
                Value::Real(36_585.75),
                DataType::DateTime,
                "2000-02-29 18:00:00",
            ),
            (
                Value::Real(45_657.999_999_9),
                DataType::DateTime,
                "2025-01-01",
            ),
            (Value::Real(f64::NAN), DataType::DateTime, "NaN"),
            (Value::Text("AAEC".into()), DataType::Binary, "(binary)"),
        ];
        for (value, data_type, shown) in cases {
            assert_eq!(value.display(data_type), shown);
        }
    }

    #[test]
    fn a_computed_value_is_scaled_without_rounding() {
        let computed =
            |magnitude, data_type| Value::computed(5, 9_007_199_254_740_990, magnitude, data_type);
        assert_eq!(
            computed(0.01, DataType::Int64),
            Some(Value::Integer(900_719_925_474_099_500))
        );
        assert_eq!(
            Value::computed(5, 120, 100.0, DataType::Double),
            Some(Value::Real(1.25))
        );
        assert_eq!(computed(0.0, DataType::Double), None);
    }
}
