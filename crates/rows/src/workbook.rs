//! An xlsx sheet becomes comma-separated text, and is read as any other.

use std::io::Cursor;

use calamine::{DataRef, ExcelDateTime, Reader as _, Xlsx, XlsxError};
use vaultwright_model::Name;

use crate::layout::MAX_COLUMNS;
use crate::{Choice, Options, ReadError, Reader, Sheet, check_size, loose_name, write};

/// Packed: a workbook unpacks to many times its size.
const MAX_WORKBOOK_BYTES: usize = 100 << 20;
const MAX_UNPACKED_BYTES: u128 = 1 << 30;

pub fn is_workbook(start: &[u8]) -> bool {
    start.starts_with(b"PK\x03\x04") || start.starts_with(b"\xD0\xCF\x11\xE0")
}

/// The name and the comma-separated text of each sheet that holds something.
pub fn workbook_sheets(bytes: &[u8]) -> Result<Vec<(String, String)>, ReadError> {
    if bytes.len() > MAX_WORKBOOK_BYTES {
        let limit = MAX_WORKBOOK_BYTES >> 20;
        return Err(ReadError::new(format!(
            "a workbook may be {limit} MB at most; save it as CSV"
        )));
    }
    let unpacked =
        zip::ZipArchive::new(Cursor::new(bytes)).ok().and_then(|it| it.decompressed_size());
    if unpacked.is_some_and(|size| size > MAX_UNPACKED_BYTES) {
        let limit = MAX_UNPACKED_BYTES >> 30;
        return Err(ReadError::new(format!(
            "a workbook may unpack to {limit} GB at most; save it as CSV"
        )));
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(unreadable)?;
    let mut sheets = Vec::new();
    for name in workbook.sheet_names() {
        let mut cells = match workbook.worksheet_cells_reader(&name) {
            Err(XlsxError::NotAWorksheet(_)) => continue,
            cells => cells.map_err(unreadable)?,
        };
        let (mut rows, mut size) = (Vec::<Vec<String>>::new(), 0);
        while let Some(cell) = cells.next_cell().map_err(unreadable)? {
            let (row, column) = (cell.get_position().0 as usize, cell.get_position().1 as usize);
            let text = cell_text(cell.get_value());
            if text.is_empty() {
                continue;
            }
            if column >= MAX_COLUMNS || row >= crate::MAX_ROWS {
                return Err(ReadError::on_line(row + 1, "a cell lies too far from the table"));
            }
            rows.resize(rows.len().max(row + 1), Vec::new());
            let width = rows[row].len().max(column + 1);
            size += text.len() + (width - rows[row].len()) * size_of::<String>();
            check_size(size as u64)?;
            rows[row].resize(width, String::new());
            rows[row][column] = text;
        }
        if !rows.is_empty() {
            sheets.push((name, separated(&rows)?));
        }
    }
    Ok(sheets)
}

fn unreadable(error: XlsxError) -> ReadError {
    ReadError::new(format!("this is not an xlsx workbook that can be read ({error})"))
}

fn separated(rows: &[Vec<String>]) -> Result<String, ReadError> {
    let width = rows.iter().map(Vec::len).max().unwrap_or(0);
    check_size(width as u64 * rows.iter().filter(|row| !row.is_empty()).count() as u64)?;
    let mut text = String::new();
    for row in rows {
        for column in (0..width).filter(|_| !row.is_empty()) {
            text.push_str(if column > 0 { "," } else { "" });
            let cell = row.get(column).filter(|cell| !cell.is_empty() && *cell != "NULL");
            write::cell(&mut text, cell.map(String::as_str), ',');
        }
        text.push('\n');
    }
    Ok(text)
}

fn cell_text(cell: &DataRef) -> String {
    match cell {
        DataRef::Empty => String::new(),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            text.clone()
        }
        DataRef::SharedString(text) => (*text).into(),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) if number.fract() == 0.0 => number.to_string(),
        // Excel shows 15 digits; the rest is the noise of binary fractions.
        DataRef::Float(number) => format!("{number:.14e}").parse().unwrap_or(*number).to_string(),
        DataRef::Bool(truth) => truth.to_string(),
        DataRef::DateTime(moment) => moment_text(moment),
        DataRef::Error(error) => error.to_string(),
    }
}

fn moment_text(moment: &ExcelDateTime) -> String {
    let (year, month, day, hour, minute, second, milli) = moment.to_ymd_hms_milli();
    let date = format!("{year:04}-{month:02}-{day:02}");
    let time = format!("{hour:02}:{minute:02}:{second:02}.{milli:03}");
    let time = time.trim_end_matches(".000");
    match moment.as_f64() {
        days if days < 1.0 => time.into(),
        days if days.fract() == 0.0 => date,
        _ => format!("{date} {time}"),
    }
}

impl Options {
    /// For the text of [`workbook_sheets`].
    pub fn for_workbook(&self) -> Self {
        Self { encoding: None, separator: Some(','), ..self.clone() }
    }
}

/// The sheet that `options` name, else the one with the most `expected` names, else the largest.
pub fn read_one(bytes: &[u8], options: &Options, expected: &[Name]) -> Result<Sheet, ReadError> {
    let sheets = workbook_sheets(bytes)?;
    let options = options.for_workbook();
    let open = |text| Reader::open(str::as_bytes(text), &options, expected);
    let fit = |text| {
        let is_expected =
            |name: &&Name| expected.iter().any(|it| loose_name(it) == loose_name(name));
        let found = open(text).map(|it| it.layout().names.iter().filter(is_expected).count());
        (found.unwrap_or(0), if expected.is_empty() { text.len() } else { 0 })
    };
    let names = sheets.iter().map(|sheet| sheet.0.clone()).collect::<Vec<_>>();
    let undecided = |cause: &str| {
        ReadError::new(format!("{cause}; it has {}", names.join(", "))).settled_by(Choice::Sheet)
    };
    let (name, text) = match &options.sheet {
        Some(wanted) => (sheets.iter().find(|(name, _)| name.eq_ignore_ascii_case(wanted)))
            .ok_or_else(|| undecided(&format!("the workbook has no sheet {wanted}")))?,
        None => {
            let best = sheets.iter().map(|(_, text)| fit(text)).max();
            let mut fitting = sheets.iter().filter(|(_, text)| Some(fit(text)) == best);
            let first = fitting.next().ok_or(ReadError::new("the workbook is empty"))?;
            if fitting.next().is_some() {
                return Err(undecided("more than one sheet of the workbook may hold the rows"));
            }
            first
        }
    };
    let mut sheet = Sheet::gather(open(text)?)?;
    sheet.layout.sheet = Some(name.clone());
    sheet.layout.sheets = names;
    Ok(sheet)
}
