//! Cells to separated text that reads back the same.

/// NULL is an empty cell; text that would be taken for NULL is quoted.
pub fn cell(out: &mut String, value: Option<&str>, separator: char) {
    let Some(value) = value else { return };
    if matches!(value, "" | "NULL") || value.contains([separator, '"', '\n', '\r']) {
        out.push('"');
        out.push_str(&value.replace('"', "\"\""));
        out.push('"');
    } else {
        out.push_str(value);
    }
}

/// As [`cell`], with an apostrophe before text that a spreadsheet would run as a formula.
pub fn spreadsheet_cell(out: &mut String, value: Option<&str>, separator: char) {
    let is_formula = |text: &&str| {
        let is_number = text.starts_with('-') && text[1..].parse::<f64>().is_ok_and(f64::is_finite);
        text.starts_with(['\t', '\r'])
            || (text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
                && !is_number)
    };
    let guarded = value.filter(is_formula).map(|formula| format!("'{formula}"));
    // A spreadsheet may split on another separator than the one that was written.
    match guarded.as_deref().or(value) {
        Some(text) if text.contains([',', ';', '\t']) => {
            out.push_str(&format!("\"{}\"", text.replace('"', "\"\"")));
        }
        text => cell(out, text, separator),
    }
}
