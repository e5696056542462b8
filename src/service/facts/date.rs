//! A day of the Gregorian calendar.

use std::fmt;

/// It is written `YYYY-MM-DD`, and later days compare greater.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, serde::Deserialize)]
#[cfg_attr(
    feature = "schema",
    derive(schemars::JsonSchema),
    schemars(with = "String")
)]
#[serde(try_from = "String")]
pub struct Date {
    year: u16,
    month: u8,
    day: u8,
}

const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

impl Date {
    /// Reads `YYYY-MM-DD`. A day that the calendar lacks gives nothing.
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.trim().split('-');
        let mut number = |digits: usize| {
            let is_number = |part: &&str| {
                part.len() == digits && part.bytes().all(|byte| byte.is_ascii_digit())
            };
            parts.next().filter(is_number)?.parse::<u16>().ok()
        };
        let date = Self {
            year: number(4)?,
            month: number(2)? as u8,
            day: number(2)? as u8,
        };
        let exists =
            (1..=12).contains(&date.month) && (1..=date.days_in_month()).contains(&date.day);
        (exists && parts.next().is_none()).then_some(date)
    }

    /// The day that lies so many days after 1 January 1970, within the years 1970 to 9999.
    pub fn from_unix_days(days: i64) -> Self {
        const LAST: i64 = 2_932_896;
        let mut left = days.clamp(0, LAST);
        let mut date = Self {
            year: 1970,
            month: 1,
            day: 1,
        };
        while left >= date.days_in_month().into() {
            left -= i64::from(date.days_in_month());
            date.year += u16::from(date.month == 12);
            date.month = date.month % 12 + 1;
        }
        Self {
            day: left as u8 + 1,
            ..date
        }
    }

    /// "March 2027".
    pub(crate) fn month_and_year(self) -> String {
        format!("{} {}", MONTHS[usize::from(self.month) - 1], self.year)
    }

    fn days_in_month(self) -> u8 {
        let every = |years| self.year.is_multiple_of(years);
        match self.month {
            2 => 28 + u8::from(every(4) && (!every(100) || every(400))),
            4 | 6 | 9 | 11 => 30,
            _ => 31,
        }
    }
}

impl fmt::Display for Date {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:04}-{:02}-{:02}", self.year, self.month, self.day)
    }
}

impl std::str::FromStr for Date {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        Self::parse(text)
            .ok_or_else(|| format!("\"{text}\" is not a date. Write it as YYYY-MM-DD."))
    }
}

impl TryFrom<String> for Date {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl serde::Serialize for Date {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_days_of_the_calendar_are_read() {
        assert_eq!(
            Date::parse("2024-02-29").unwrap().month_and_year(),
            "February 2024"
        );
        for wrong in [
            "2100-02-29",
            "2026-13-01",
            "2026-00-10",
            "2026-1-1",
            "25/12/2026",
            "2026-12-25-1",
            "+026-12-25",
        ] {
            assert_eq!(Date::parse(wrong), None, "{wrong}");
        }
        assert!(Date::parse("2026-12-25") < Date::parse("2027-01-01"));
    }

    #[test]
    fn unix_days_count_leap_years() {
        let days =
            [-5, 11_016, 20_812, i64::MAX].map(|days| Date::from_unix_days(days).to_string());
        assert_eq!(
            days,
            ["1970-01-01", "2000-02-29", "2026-12-25", "9999-12-31"]
        );
    }
}
