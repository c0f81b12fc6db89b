//! Which database wrote a script. It decides only what is truly ambiguous: how quotes are escaped,
//! and what types such as `DATE` and `TIMESTAMP` hold.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Platform {
    #[default]
    Unknown,
    SqlServer,
    Postgres,
    MySql,
    Oracle,
    Sqlite,
    Db2,
    Snowflake,
    BigQuery,
    Databricks,
}

/// How much of a script is searched for habits.
const SAMPLE_BYTES: usize = 1 << 20;

/// Habits, in lower case. On a tie, the platform that is listed later wins.
const HABITS: [(Platform, &[&str]); 9] = [
    (Platform::Db2, &["vargraphic", "decfloat", "organize by row", " octets)", "connect reset"]),
    (
        Platform::Postgres,
        &[
            "::regclass",
            "character varying",
            "owner to",
            "pg_catalog",
            " bytea",
            " jsonb",
            " serial",
            " bigserial",
            "from stdin",
            "array[",
            "[]",
            "plpgsql",
            "\n\\c",
            "timestamptz",
            "without time zone",
        ],
    ),
    (
        Platform::SqlServer,
        &[
            "[dbo]",
            " dbo.",
            "(max)",
            " identity(",
            "clustered",
            "datetime2",
            "uniqueidentifier",
            "set ansi_nulls",
            "[int]",
            "getdate()",
            "[nvarchar]",
        ],
    ),
    (
        Platform::MySql,
        &[
            "table `",
            "exists `",
            "engine=",
            "engine =",
            "auto_increment",
            "/*!",
            "charset",
            " unsigned",
            "\ndelimiter ",
        ],
    ),
    (
        Platform::Sqlite,
        &["pragma ", "key autoincrement", "sqlite_", "without rowid", "begin transaction;"],
    ),
    (
        Platform::Oracle,
        &[
            "varchar2",
            " number(",
            " number,",
            " number ",
            "sysdate",
            "pctfree",
            "\nrem ",
            " byte)",
            "null enable",
        ],
    ),
    (
        Platform::Snowflake,
        &[
            "create or replace table",
            "timestamp_ntz(",
            "timestamp_ltz",
            "timestamp_tz",
            " variant",
            "number(38,0)",
            "(16777216)",
            "transient table",
            "autoincrement start",
            "create or replace schema",
        ],
    ),
    (
        Platform::BigQuery,
        &[
            " int64",
            " float64",
            "<int64",
            "options(",
            "bignumeric",
            "partition by date(",
            "not enforced",
            " string,",
            " string not null",
        ],
    ),
    (
        Platform::Databricks,
        &[
            "using delta",
            "tblproperties",
            "using parquet",
            "'delta.",
            "map<",
            " string comment",
            " string,",
        ],
    ),
];

impl Platform {
    /// The platform with the most habits in the text.
    pub fn of(text: &str) -> Self {
        let end = (0..=SAMPLE_BYTES.min(text.len())).rfind(|&at| text.is_char_boundary(at));
        let sample = &text[..end.unwrap_or(0)];
        if sample.lines().any(|line| crate::ddl::is_go(line.trim())) {
            return Self::SqlServer;
        }
        let sample = sample.to_ascii_lowercase();
        // Rows and comments may mention anything.
        let is_evidence = |line: &&str| {
            let line = line.trim_start();
            !["insert ", "--", "("]
                .iter()
                .any(|start| line.starts_with(start) && line.contains('\''))
                && !line.starts_with("--")
        };
        let sample: String = sample.split_inclusive('\n').filter(is_evidence).collect();
        let scores = HABITS.iter().map(|(platform, habits)| {
            let found = habits.iter().filter(|habit| sample.contains(**habit));
            // `STRING` alone is common to three platforms, and `VARCHAR2` is Oracle's alone.
            let weight = |habit: &&str| match *habit {
                " string," | " string not null" => 1,
                "varchar2" | " int64" | "using delta" => 6,
                _ => 2,
            };
            (found.map(weight).sum::<u32>(), *platform)
        });
        scores
            .filter(|(score, _)| *score > 1)
            .max_by_key(|(score, _)| *score)
            .map_or(Self::Unknown, |best| best.1)
    }
}
