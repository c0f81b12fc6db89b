use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::shorthand::is_default;
use crate::{Algorithm, DigestForm, Naming, Recipe};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// Whose limits the rules check, and whose SQL the page shows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub target: Target,
    #[serde(default, skip_serializing_if = "is_default")]
    pub recipe: Recipe,
    #[serde(default, skip_serializing_if = "is_default")]
    pub algorithm: Algorithm,
    #[serde(default, skip_serializing_if = "is_default")]
    pub digests: DigestForm,
    #[serde(default, skip_serializing_if = "is_default")]
    pub keys: KeyMode,
    #[serde(default, skip_serializing_if = "is_default")]
    pub history: HistoryMode,
    /// Used with `history: end_dated`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub end_dating: EndDating,
    /// Gives each new key an empty row in its satellites, so that joins to them can be inner.
    #[serde(default, skip_serializing_if = "is_default")]
    pub empty_rows: bool,
    /// A load fails if it would set aside more than this share of a table's rows.
    #[serde(default, skip_serializing_if = "is_default")]
    pub max_reject_percent: Option<u8>,
    /// System columns that hubs, links and satellites get besides the usual ones.
    #[serde(default, skip_serializing_if = "is_default")]
    pub extra_columns: BTreeSet<ExtraColumn>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub naming: Naming,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    #[default]
    Postgres,
    Duckdb,
    #[serde(rename = "sqlserver")]
    SqlServer,
    Snowflake,
    #[serde(rename = "bigquery")]
    BigQuery,
    Databricks,
    Sas,
}

impl Target {
    pub const ALL: [Self; 7] = [
        Self::Postgres,
        Self::Duckdb,
        Self::SqlServer,
        Self::Snowflake,
        Self::BigQuery,
        Self::Databricks,
        Self::Sas,
    ];

    /// As the file and the command line write it.
    pub fn code(self) -> &'static str {
        match self {
            Self::Postgres => "postgres",
            Self::Duckdb => "duckdb",
            Self::SqlServer => "sqlserver",
            Self::Snowflake => "snowflake",
            Self::BigQuery => "bigquery",
            Self::Databricks => "databricks",
            Self::Sas => "sas",
        }
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Postgres => "PostgreSQL",
            Self::Duckdb => "DuckDB",
            Self::SqlServer => "SQL Server",
            Self::Snowflake => "Snowflake",
            Self::BigQuery => "BigQuery",
            Self::Databricks => "Databricks",
            Self::Sas => "SAS",
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum KeyMode {
    /// Data Vault 2.
    #[default]
    Hash,
    /// Data Vault 1.
    Sequence,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum HistoryMode {
    #[default]
    InsertOnly,
    /// Satellites also store each row's start, end and current flag.
    EndDated,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
#[derive(Copy)]
pub struct EndDating {
    /// A version ends one tick before the next starts, not as it starts.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tick_before: bool,
    /// The last version ends on 9999-12-31, not NULL.
    #[serde(default, skip_serializing_if = "is_default")]
    pub far_end: bool,
    /// The first version starts on 0001-01-01.
    #[serde(default, skip_serializing_if = "is_default")]
    pub far_start: bool,
}

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema,
)]
#[serde(rename_all = "snake_case")]
pub enum ExtraColumn {
    /// When the row held in the source, in UTC: its `ordered_by`, batch or extract time, else the
    /// load date.
    AppliedDate,
    /// The table's `extract_column`, in UTC.
    ExtractDate,
    /// The load cycle or task id that the scheduler passed in.
    LoadId,
}
