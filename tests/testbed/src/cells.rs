//! A query's result, by way of the CSV that a client prints.

use vaultwright_model::Target;

const NULL: &str = "<testbed:null>";
const ROWS_FOLLOW: &str = "<testbed:rows>";

/// Prints the query's column types, then its rows.
pub fn script(target: Target, sql: &str) -> String {
    // The first column keeps a row of one empty text from being a blank line.
    let query =
        format!("select 0, * from (\n{}\n) as result", sql.trim_end().trim_end_matches(';'));
    let describe = match target {
        Target::Postgres => format!(
            "\\pset format csv\n\\pset tuples_only\n\\pset null {NULL}\n{query} \\gdesc\n\\echo {ROWS_FOLLOW}"
        ),
        _ => format!(
            ".mode csv\n.headers off\n.nullvalue {NULL}\ndescribe {query};\n.print {ROWS_FOLLOW}"
        ),
    };
    format!("set TimeZone = 'UTC';\n{describe}\n{query};\n")
}

pub fn read(printed: &str) -> Vec<Vec<Option<String>>> {
    let (columns, rows) = printed.split_once(ROWS_FOLLOW).expect("the script prints its marker");
    let types: Vec<String> = records(columns).map(|column| column[1].to_lowercase()).collect();
    let row = |record: csv::StringRecord| {
        let cells = record.iter().zip(&types).skip(1);
        cells.map(|(cell, kind)| (cell != NULL).then(|| spell(cell, kind))).collect()
    };
    records(rows).map(row).collect()
}

fn records(text: &str) -> impl Iterator<Item = csv::StringRecord> {
    let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
    reader.into_records().map(|record| record.expect("clients print sound CSV"))
}

fn spell(cell: &str, kind: &str) -> String {
    match kind {
        "boolean" => cell.starts_with('t').to_string(),
        "bytea" => cell.trim_start_matches("\\x").to_uppercase(),
        "blob" => blob_as_hex(cell),
        _ => cell.into(),
    }
}

/// DuckDB prints a byte as itself or as `\xHH`.
fn blob_as_hex(cell: &str) -> String {
    let plain = |text: &str| text.bytes().map(|byte| format!("{byte:02X}")).collect::<String>();
    let mut pieces = cell.split("\\x");
    let start = plain(pieces.next().unwrap_or_default());
    pieces.fold(start, |hex, piece| hex + &piece[..2] + &plain(&piece[2..]))
}
