//! One small table, as people save and copy it.

use vaultwright_model::Column;
use vaultwright_rows::{Choice, DateOrder, Options, ReadError, Sheet, Typing, write};

const COLUMNS: &str = "order_no:text total:decimal(12,2) day:date";
const CLEAN: [&str; 2] = ["007|1234.5|2024-04-03", "Kö|NULL|2024-01-31"];

fn read_with(columns: &str, bytes: &[u8], options: &Options) -> Result<Vec<String>, ReadError> {
    let column =
        |it: &str| it.split_once(':').map(|(name, of)| Column::new(name, of.parse().unwrap()));
    let columns: Vec<Column> = columns.split(' ').filter_map(column).collect();
    let names: Vec<_> = columns.iter().map(|column| column.name.clone()).collect();
    let sheet = Sheet::read(bytes, options, &names)?;
    let mut typing = Typing::new(&sheet.layout, &columns, |_| true, options.spelling)?;
    typing.learn(sheet.batches.iter());
    let mut rows = Vec::new();
    for batch in &sheet.batches {
        for row in typing.apply(batch)?.rows() {
            let cells: Vec<_> =
                (0..columns.len()).map(|at| row.get(at).unwrap_or("NULL")).collect();
            rows.push(cells.join("|"));
        }
    }
    Ok(rows)
}

fn read(columns: &str, text: &str) -> Result<Vec<String>, ReadError> {
    read_with(columns, text.as_bytes(), &Options::default())
}

fn value(data_type: &str, written: &str) -> Result<String, ReadError> {
    Ok(read(&format!("k:text v:{data_type}"), &format!("k\tv\nk\t{written}"))?[0][2..].into())
}

#[test]
fn every_form_gives_the_clean_rows() {
    let forms = [
        "order_no,total,day\n007,1234.50,2024-04-03\nKö,,2024-01-31\n",
        "\u{feff}order_no,total,day\r\n007,1234.5,2024-04-03\r\nKö,NULL,2024-01-31",
        "order_no|total|day\r007|1234.5|3 Apr 2024\rKö||Jan 31, 2024\r",
        "Day\tOrder No\tTOTAL\n4/3/2024\t007\t1,234.50\n1/31/2024\tKö\t\n",
        "sep=;\norder_no;total;day\n007;1.234,50;03.04.2024\nKö;;31.01.2024\n;;\n",
        "Orders, by day,,\nExported:,2024-05-01,\n\norder_no,total,day\n007,1234.5,20240403\n\n  \nKö,,20240131\n",
        "\"order_no\",\"total\",\"day\"\n\"007\",\"1 234,5\",\"03/04/2024\"\n\"Kö\",\"\",\"31/01/2024\"\n",
        "order_no, total, day\n007, 1234.5, 2024-04-03\nKö, , 2024-01-31\n",
        "order_no,total,day\n007,1234.5,2024-04-03,\nKö,,2024-01-31,\n",
        "007\t1234.5000\t2024-04-03 00:00:00.000\r\nKö\tNULL\t2024-01-31 00:00:00.000",
        " order_no |  total  |    day     \n----------+---------+------------\n 007      | 1234.50 | 2024-04-03\n Kö       |         | 2024-01-31\n(2 rows)\n\n",
        "order_no total      day\n-------- ---------- ----------\n007      1234.50    2024-04-03\nKö       NULL       2024-01-31\n\n(2 rows affected)\n\nCompletion time: 2024-05-01T10:00:00\n",
        "+----------+--------+------------+\n| order_no | total  | day        |\n+----------+--------+------------+\n| 007      | 1234.5 | 2024-04-03 |\n| Kö       |   NULL | 2024-01-31 |\n+----------+--------+------------+\n2 rows in set (0.00 sec)\n",
    ];
    for form in forms {
        assert_eq!(read(COLUMNS, form), Ok(CLEAN.map(String::from).into()), "{form}");
        let unaided = Sheet::read(form.as_bytes(), &Options::default(), &[]).unwrap();
        assert_eq!((unaided.len(), unaided.guess_columns().len()), (2, 3), "{form}");
    }
}

#[test]
fn another_encoding_needs_its_mark_or_its_name() {
    let text = "order_no,total,day\n007,1234.5,2024-04-03\nKö,,2024-01-31\n";
    let utf16: Vec<u8> =
        format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_with(COLUMNS, &utf16, &Options::default()).unwrap(), CLEAN);
    let latin: Vec<u8> = text.chars().map(|letter| letter as u8).collect();
    let error = read_with(COLUMNS, &latin, &Options::default()).unwrap_err();
    assert_eq!((error.line, error.choice), (Some(3), Some(Choice::Encoding)));
    let options = Options { encoding: Some("windows-1252".into()), ..Options::default() };
    assert_eq!(read_with(COLUMNS, &latin, &options).unwrap(), CLEAN);
}

#[test]
fn values_get_their_portable_text() {
    let cases = [
        ("integer", "+0042", "42"),
        ("integer", "42.0", "42"),
        ("integer", "-9223372036854775808", "-9223372036854775808"),
        ("integer", "1,234,567", "1234567"),
        ("decimal(38,9)", "12345678901234567890123456789.10", "12345678901234567890123456789.1"),
        ("decimal(9,4)", "-0.000", "0"),
        ("decimal(9,4)", "(.50)", "-0.5"),
        ("decimal(9,4)", "12,5-", "-12.5"),
        ("decimal(9,4)", "1.234", "1.234"),
        ("decimal(9,4)", "1.5E-3", "0.0015"),
        ("decimal(9,4)", "2.010000E+04", "20100"),
        ("boolean", "TRUE", "1"),
        ("time", "12:05 AM", "00:05:00.000000"),
        ("timestamp", "1/31/2024 1:05:09 PM", "2024-01-31 13:05:09.000000"),
        ("timestamp", "2024-01-31T13:05:00.1234560", "2024-01-31 13:05:00.123456"),
        ("timestamptz", "2024-03-01 01:00:00.5 +0530", "2024-02-29 19:30:00.500000"),
        ("uuid", "{0E984725-C51C-4BF4-9960-E1C80E27ABA0}", "0e984725-c51c-4bf4-9960-e1c80e27aba0"),
        ("binary", "0xAB01", "ab01"),
        ("text", "\"NULL\"", "NULL"),
        ("text", "\"12\" pipe", "\"12\" pipe"),
    ];
    for (data_type, written, portable) in cases {
        assert_eq!(value(data_type, written).as_deref(), Ok(portable), "{written}");
    }
}

#[test]
fn what_does_not_fit_is_named_and_never_guessed() {
    let cases = [
        ("integer", "9223372036854775808", None),
        ("integer", "1.23457E+11", None),
        ("integer", "1.000", Some(Choice::DecimalMark)),
        ("decimal(9,3)", "1,234", Some(Choice::DecimalMark)),
        ("decimal(4,2)", "1.2345", None),
        ("text(2)", "abc", None),
        ("date", "03/04/2024", Some(Choice::DateOrder)),
        ("date", "31.01.24", None),
        ("date", "2023-02-29", None),
        ("date", "45322", None),
        ("date", "2024-01-31 10:00", None),
        ("timestamp", "2024-01-31 10:00+02", None),
        ("timestamp", "2024-01-31 10:00:00.1234567", None),
        ("timestamptz", "2024-01-31 10:00", Some(Choice::Zone)),
    ];
    for (data_type, written, choice) in cases {
        let error = value(data_type, written).unwrap_err();
        assert_eq!(
            (error.line, error.column.as_deref(), error.choice),
            (Some(2), Some("v"), choice),
            "{written}"
        );
    }
    let mut options = Options::default();
    options.spelling.date_order = Some(DateOrder::MonthFirst);
    assert_eq!(read_with("day:date", b"day\n03/04/2024", &options).unwrap(), ["2024-03-04"]);
}

#[test]
fn broken_rows_are_named_by_line() {
    let cases = [
        ("a,b\n\"x\ny\",1\n2\n", "line 4, column b: the row has 1 cell and the header has 2"),
        ("a,b\n1,2,3\n", "line 2, column 3: the row has 3 cells"),
        ("a,b\n1,2\n\"x,2\n", "line 3: a quote opens here and never closes"),
        ("a,c\n1,2\n", "line 1: the header lacks `b`"),
        ("a,b,b\n1,2,3\n", "line 1, column b: the header names it twice"),
        (" a | b\n---+---\n x+| 1\n y | \n", "line 3: psql wrapped a value"),
        ("", "there are no rows"),
    ];
    for (text, message) in cases {
        let error = read("a:text b:text", text).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
    let endless = format!("a,b\n\"{}", "x\n".repeat(17 << 20));
    assert!(read("a:text b:text", &endless).unwrap_err().cause.contains("16 MB"));
}

#[test]
fn any_cells_survive_being_written_and_read_across_batches() {
    let mut random = fastrand::Rng::with_seed(3);
    let pieces = ["a", "é", "😀", "\"", ",", "\n", "\r\n", " ", "NULL", "0123456789"];
    let mut cell = || {
        let text: String = (0..random.usize(..6)).map(|_| pieces[random.usize(..10)]).collect();
        (random.u8(..8) > 0).then_some(text)
    };
    let rows: Vec<_> =
        (0..40_000).map(|number| [Some(number.to_string()), cell(), cell()]).collect();
    let mut text = String::from("n,a,b\r\n");
    for row in &rows {
        for (cell, end) in row.iter().zip([",", ",", "\r\n"]) {
            write::cell(&mut text, cell.as_deref(), ',');
            text.push_str(end);
        }
    }
    let sheet = Sheet::read(text.as_bytes(), &Options::default(), &[]).unwrap();
    assert!(sheet.batches.len() > 2);
    let read: Vec<_> =
        sheet.rows().map(|row| [0, 1, 2].map(|at| row.get(at).map(String::from))).collect();
    assert!(read == rows);
}

#[test]
fn guesses_leave_room() {
    let text = "n,qty,customerID,zip,card,rate,ok,day,at,zoned,phone,none\n\
                1,2,7,01234,4111111111111111,0.12345678901,true,03/04/2024,2024-01-31 00:00:00,2024-01-31T10:00Z,+47 123 456,\n";
    let columns = Sheet::read(text.as_bytes(), &Options::default(), &[]).unwrap().guess_columns();
    let types: Vec<String> = columns.iter().map(|column| column.data_type.to_string()).collect();
    assert_eq!(
        types.join(" "),
        "text decimal(38,9) text text text decimal(38,18) boolean date timestamp timestamptz text text"
    );
}

#[test]
fn formulas_stay_text_in_a_spreadsheet() {
    for (value, written) in [
        ("=A1", "'=A1"),
        (" @x", "' @x"),
        ("-1+2", "'-1+2"),
        ("-1.5", "-1.5"),
        ("a;=b", "\"a;=b\""),
    ] {
        let mut text = String::new();
        write::spreadsheet_cell(&mut text, Some(value), ',');
        assert_eq!(text, written);
    }
}

#[test]
fn a_space_after_each_separator_also_comes_before_quotes() {
    assert_eq!(
        read("a:text b:text", "a, b\n1, \"x,y\"\n2, z\n3,\"q\"").unwrap(),
        ["1|x,y", "2|z", "3|q"]
    );
}

#[test]
fn a_total_is_asked_about() {
    let with = |totals_are_rows| {
        let options = Options { totals_are_rows, ..Options::default() };
        read_with("a:text n:integer", b"a,n\nx,2\nTotal,2\n", &options).map_err(|it| it.choice)
    };
    assert_eq!(with(None), Err(Some(Choice::Totals)));
    assert_eq!(with(Some(false)).unwrap(), ["x|2"]);
    assert_eq!(with(Some(true)).unwrap(), ["x|2", "Total|2"]);
}

#[test]
fn a_workbook_gives_the_clean_rows_from_the_sheet_that_has_them() {
    use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
    let mut workbook = Workbook::new();
    workbook.add_worksheet().write(0, 0, "Notes on these orders. ".repeat(20)).unwrap();
    let (sheet, date) = (workbook.add_worksheet(), Format::new().set_num_format("mm/dd/yy"));
    sheet.write(0, 0, "Orders").unwrap().write_row(2, 1, ["order_no", "total", "day"]).unwrap();
    sheet.write_column(3, 1, ["007", "Kö"]).unwrap().write(3, 2, 1234.4 + 0.1).unwrap();
    for (row, day) in [(3, "2024-04-03"), (4, "2024-01-31")] {
        let day = ExcelDateTime::parse_from_str(day).unwrap();
        sheet.write_with_format(row, 3, day, &date).unwrap();
    }
    let bytes = workbook.save_to_buffer().unwrap();
    assert_eq!(read_with(COLUMNS, &bytes, &Options::default()).unwrap(), CLEAN);
    assert!(read_with(COLUMNS, &bytes[..200], &Options::default()).is_err());
}

#[test]
fn no_text_makes_the_reader_panic() {
    let pieces = [
        "a", "b", "é", "1", "2024", "31", "e", "E9", ",", ";", "\t", "|", " ", "\"", "\n", "\r",
        "-", "--", "+", ".", ":", "/", "(", ")", "sep=", "NULL", "Jan", "Z", "Total", "99999999",
    ];
    let types = ["integer", "decimal(5,2)", "float", "date", "time", "timestamptz", "uuid"];
    let mut random = fastrand::Rng::with_seed(9);
    let mut accepted = 0;
    for _ in 0..4000 {
        let mut text = |most| -> String {
            (0..random.usize(..most)).map(|_| pieces[random.usize(..pieces.len())]).collect()
        };
        if let Ok(sheet) = Sheet::read(text(30).as_bytes(), &Options::default(), &[]) {
            assert!(sheet.guess_columns().len() <= sheet.names().len());
            accepted += 1;
        }
        let written = text(9);
        for data_type in types.map(|it| it.parse().unwrap()) {
            if let Ok(portable) = vaultwright_rows::portable_text(&written, data_type) {
                assert_eq!(vaultwright_rows::portable_text(&portable, data_type), Ok(portable));
            }
        }
    }
    assert!(accepted > 1000);
}

#[test]
fn rows_follow_renames_of_their_columns_even_where_two_trade_names() {
    let mut options = Options::default();
    for (from, to) in [("first_name", "x"), ("last", "first_name"), ("x", "last")] {
        options.follow_rename(&from.into(), &to.into());
    }
    let text = b"People\nFirst Name;Last\nKing;Ada\n";
    assert_eq!(read_with("first_name:text last:text", text, &options).unwrap(), ["Ada|King"]);
}
