//! Where a recipe meets a platform: the dbt packages' rules there, and the rules that have no SQL.

use super::{
    Blanks, Booleans, Case, ColumnOrder, Decimals, Encoding, Escaping, LinkKeys, Recipe, Rules,
    Times,
};
use crate::{DataType, Name, Target};

/// Both packages cast each value to text, trim it and turn it to upper case, all by the platform's
/// own functions. DuckDB, which neither supports, gets PostgreSQL's.
fn cast_trim_upper(target: Target) -> Rules {
    let usual = Rules {
        key_case: Case::Upper,
        hashdiff_case: Case::Upper,
        hashdiff_blanks: Blanks::Trim,
        drop_trailing_nulls: false,
        decimals: Decimals::Scaled,
        booleans: Booleans::Words,
        ..Rules::PORTABLE
    };
    match target {
        Target::SqlServer => Rules {
            booleans: Booleans::Digits,
            times: Times::SevenDigits,
            encoding: Encoding::CodePage,
            ..usual
        },
        Target::Snowflake => Rules { times: Times::Snowflake, ..usual },
        Target::BigQuery => Rules {
            key_blanks: Blanks::TrimWhiteSpace,
            hashdiff_blanks: Blanks::TrimWhiteSpace,
            decimals: Decimals::Plain,
            times: Times::Bigquery,
            ..usual
        },
        Target::Databricks => Rules { times: Times::Databricks, ..usual },
        Target::Postgres | Target::Duckdb | Target::Sas => {
            Rules { times: Times::Postgres, binary_prefix: Name::new_static("\\x"), ..usual }
        }
    }
}

impl Recipe {
    pub fn rules(&self, target: Target) -> Rules {
        match self {
            Self::Portable => Rules::PORTABLE,
            Self::AutomateDv => Rules {
                escaping: Escaping::None,
                hashdiff_empty_is_null: true,
                column_order: ColumnOrder::Name,
                markers_make_zero_key: true,
                ..cast_trim_upper(target)
            },
            Self::Datavault4dbt => Rules {
                escaping: Escaping::Datavault4dbt,
                key_empty_is_null: target == Target::SqlServer,
                hashdiff_empty_is_null: target == Target::SqlServer,
                nulls_make_zero_hashdiff: true,
                ..cast_trim_upper(target)
            },
            Self::Custom(rules) => rules.clone(),
        }
    }

    /// What a package hashes of such a value there, if its portable text does not show that.
    pub fn unmatched(&self, data_type: DataType, target: Target) -> Option<&'static str> {
        use Target::*;
        match (self, data_type, target) {
            (Self::Portable | Self::Custom(_), ..) => None,
            (_, DataType::Binary, SqlServer | BigQuery | Databricks) => {
                Some("the letters that its bytes spell")
            }
            (_, DataType::TimestampTz, SqlServer | Snowflake) => {
                Some("the offset that each value came with")
            }
            _ => None,
        }
    }
}

impl Rules {
    /// Whether no value can hold a character of the delimiter or the NULL marker.
    pub fn escapes_its_marks(&self) -> bool {
        let portable = Self::PORTABLE;
        self.escaping == Escaping::Tilde
            && (&self.delimiter, &self.null_marker, &self.binary_prefix)
                == (&portable.delimiter, &portable.null_marker, &portable.binary_prefix)
    }

    /// What these rules do that has no SQL for the platform.
    pub fn beyond(&self, target: Target) -> Option<&'static str> {
        let is_sql_server = target == Target::SqlServer;
        let is_warehouse = !matches!(target, Target::Postgres | Target::Duckdb);
        let obstacles = [
            (
                is_warehouse && self.drop_trailing_nulls && !self.escapes_its_marks(),
                "drops last NULLs with marks or escapes of its own",
            ),
            (self.encoding == Encoding::Utf16 && is_warehouse && !is_sql_server, "hashes UTF-16"),
            (self.encoding == Encoding::CodePage && !is_sql_server, "hashes a code page"),
            (
                self.encoding == Encoding::CodePage && self.link_keys != LinkKeys::BusinessKeys,
                "hashes the ends' digests in a code page",
            ),
            (
                self.decimals == Decimals::Scaled && target == Target::BigQuery,
                "keeps a decimal's last zeros",
            ),
            (self.times == Times::Bigquery && is_sql_server, "spells times as BigQuery does"),
        ];
        obstacles.into_iter().find_map(|(holds, what)| holds.then_some(what))
    }
}
