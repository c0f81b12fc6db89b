//! The rules of a recipe as people choose them. The page's form and the mismatch search share these.

use vaultwright_model::recipe::{
    Blanks, Booleans, Case, ColumnOrder, Dates, Decimals, Encoding, Escaping, LinkKeys, Rules,
    Times,
};

pub struct Knob {
    pub title: &'static str,
    /// The first keeps the most of a value.
    pub choices: &'static [Choice],
    /// For a rule that may be any text.
    pub text: Option<fn(&mut Rules) -> &mut vaultwright_model::Name>,
}

pub struct Choice {
    pub label: &'static str,
    pub set: fn(&mut Rules),
}

impl Knob {
    /// Which choice the rules have made, if it is one of the usual ones.
    pub fn chosen(&self, rules: &Rules) -> Option<usize> {
        self.choices.iter().position(|choice| choice.applied(rules) == *rules)
    }

    /// Gives `to` the setting that `from` has.
    pub fn copy(&self, from: &Rules, to: &mut Rules) {
        match (self.text, self.chosen(from)) {
            (Some(text), _) => *text(to) = text(&mut from.clone()).clone(),
            (None, Some(chosen)) => (self.choices[chosen].set)(to),
            (None, None) => {}
        }
    }

    pub fn describe(&self, rules: &Rules) -> String {
        match (self.text.map(|text| text(&mut rules.clone()).clone()), self.chosen(rules)) {
            (Some(text), _) if text.is_empty() => "none".into(),
            (Some(text), _) => format!("{text:?}"),
            (None, chosen) => self.choices[chosen.unwrap_or(0)].label.into(),
        }
    }
}

impl Choice {
    pub fn applied(&self, rules: &Rules) -> Rules {
        let mut rules = rules.clone();
        (self.set)(&mut rules);
        rules
    }
}

macro_rules! knob {
    ($title:literal, $field:ident, text: $($value:literal),*) => {
        Knob { text: Some(|rules| &mut rules.$field), ..knob!($title, $field, $($value => $value.into()),*) }
    };
    ($title:literal, $field:ident, blanks) => {
        knob!($title, $field, "kept" => Blanks::Keep, "trimmed" => Blanks::Trim,
            "trimmed at the end" => Blanks::TrimEnd, "padded to the type's length" => Blanks::Pad,
            "trimmed, with all white space" => Blanks::TrimWhiteSpace)
    };
    ($title:literal, $field:ident, case) => {
        knob!($title, $field, "kept" => Case::Keep, "upper, a to z only" => Case::UpperAscii,
            "upper" => Case::Upper, "lower" => Case::Lower)
    };
    ($title:literal, $field:ident, $($label:literal => $value:expr),*) => {
        Knob { title: $title, text: None, choices: &[$(Choice { label: $label, set: |rules| rules.$field = $value }),*] }
    };
}

/// Each comes before those that could hide what it does, as the search needs.
pub static KNOBS: [Knob; 22] = [
    knob!("Link keys from", link_keys, "business keys" => LinkKeys::BusinessKeys,
        "the ends' digests" => LinkKeys::Digests,
        "the ends' digests, lower case" => LinkKeys::LowerCaseDigests),
    knob!("Hashdiff columns", column_order, "in the model's order" => ColumnOrder::Model,
        "sorted by name" => ColumnOrder::Name),
    knob!("Decimals", decimals, "10.5" => Decimals::Plain, "10.50, to the scale" => Decimals::Scaled),
    knob!("Booleans", booleans, "1 and 0" => Booleans::Digits, "true and false" => Booleans::Words,
        "Y and N" => Booleans::Letters),
    knob!("Dates", dates, "2024-01-31" => Dates::Iso, "20240131" => Dates::Compact,
        "31.01.2024" => Dates::Dotted, "31/01/2024" => Dates::DayFirst, "01/31/2024" => Dates::MonthFirst),
    knob!("Times", times, "13:05:00.500000" => Times::Microseconds, "13:05:00.500" => Times::Milliseconds,
        "13:05:00" => Times::Seconds, "13:05:00.5000000" => Times::SevenDigits,
        "13:05:00.5, as PostgreSQL" => Times::Postgres, "as Snowflake" => Times::Snowflake,
        "as BigQuery" => Times::Bigquery, "as Databricks" => Times::Databricks),
    knob!("Between date and time", t_in_timestamps, "a space" => false, "T" => true),
    knob!("Before binary", binary_prefix, text: "", "\\x", "0x"),
    knob!("Spaces in keys", key_blanks, blanks),
    knob!("Spaces in hashdiffs", hashdiff_blanks, blanks),
    knob!("Case in keys", key_case, case),
    knob!("Case in hashdiffs", hashdiff_case, case),
    knob!("Empty text in keys", key_empty_is_null, "is a value" => false, "is NULL" => true),
    knob!("Empty text in hashdiffs", hashdiff_empty_is_null, "is a value" => false, "is NULL" => true),
    knob!("After the last value", closing_delimiter, "nothing" => false, "the delimiter" => true),
    knob!("Delimiter", delimiter, text: "||", "|", ";", ",", "", "^", "~", "-", "_", "#", ":", "::", " ", "\t"),
    knob!("NULL marker", null_marker, text: "^^", "", "NULL", "null", "-1", "-2", "-", "~", "N/A", "<NULL>", " "),
    knob!("Escaping", escaping, "none" => Escaping::None, "~0, ~1 and ~2" => Escaping::Tilde,
        "backslashes" => Escaping::Backslash, "as datavault4dbt" => Escaping::Datavault4dbt),
    knob!("Last NULLs of a hashdiff", drop_trailing_nulls, "kept" => false, "dropped" => true),
    knob!("Encoding", encoding, "UTF-8" => Encoding::Utf8, "UTF-16" => Encoding::Utf16,
        "SQL Server's code page" => Encoding::CodePage),
    knob!("Key of NULL markers", markers_make_zero_key, "is hashed" => false, "is the zero key" => true),
    knob!("Hashdiff of NULLs", nulls_make_zero_hashdiff, "is hashed" => false, "is all zeros" => true),
];
