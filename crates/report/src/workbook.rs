//! The source-to-target mapping as a workbook. Every cell is text, so none can be a formula.

use rust_xlsxwriter::{
    Color, DocProperties, ExcelDateTime, Format, FormatAlign, Workbook, XlsxError,
};
use vaultwright_plan::Plan;

use crate::dictionary::{Entry, entries};
use crate::lineage::{Lineage, lineages, place};

/// The most characters that a cell holds.
const CELL_LENGTH: usize = 32_767;

/// A title and a width.
type Heading = (&'static str, u8);

pub fn workbook(plan: &Plan) -> Result<Vec<u8>, XlsxError> {
    let entries = entries(plan);
    let lineages = lineages(plan, &entries);
    let mut book = Workbook::new();
    // A fixed date, so that the file changes only with the model.
    let made = ExcelDateTime::from_ymd(2000, 1, 1)?;
    let version =
        format!("Written by Vaultwright from version {} of the model.", plan.fingerprint());
    book.set_properties(&DocProperties::new().set_comment(version).set_creation_datetime(&made));
    let mapping = [
        ("Target table", 30),
        ("Target column", 24),
        ("Target type", 15),
        ("Purpose", 25),
        ("Source table", 22),
        ("Source columns", 26),
        ("Source types", 16),
        ("Rule", 48),
        ("Personal", 11),
        ("Description", 48),
    ];
    add_sheet(&mut book, "Mapping", mapping, mapping_rows(plan, &entries))?;
    let sources = [
        ("Source table", 22),
        ("Source column", 24),
        ("Type", 15),
        ("Loaded", 10),
        ("Stored in", 46),
        ("In the keys of", 40),
        ("Personal", 11),
        ("Description", 48),
    ];
    add_sheet(&mut book, "Source columns", sources, source_rows(&lineages))?;
    let of_vault = entries.iter().map(|it| {
        [place(it.table), it.kind.into(), it.notes.join(" "), it.table.description.to_string()]
    });
    let of_sources = lineages.iter().map(|it| {
        [
            it.stage.full_name.to_string(),
            "Source table".into(),
            it.feed.clone(),
            it.stage.staged.description.to_string(),
        ]
    });
    let tables = [("Table", 34), ("Kind", 25), ("How it loads", 80), ("Description", 48)];
    add_sheet(&mut book, "Tables", tables, of_vault.chain(of_sources).collect())?;
    book.save_to_buffer()
}

fn yes_if(holds: bool) -> String {
    if holds { "yes" } else { "" }.into()
}

fn mapping_rows(plan: &Plan, entries: &[Entry<'_>]) -> Vec<[String; 10]> {
    let mut rows = Vec::new();
    for (entry, field) in
        entries.iter().flat_map(|entry| entry.fields.iter().map(move |it| (entry, it)))
    {
        let sources = field.sources.iter().map(|source| {
            let stage = &plan.stages[source.stage];
            let columns = source.columns.iter().map(|it| &stage.columns[*it]);
            let (names, types): (Vec<&str>, Vec<String>) =
                columns.map(|it| (it.name.as_str(), it.data_type.to_string())).unzip();
            let through =
                field.copy_of.as_ref().map(|it| format!("; through {it}")).unwrap_or_default();
            [
                stage.full_name.to_string(),
                names.join(", "),
                types.join(", "),
                source.rule.clone() + &through,
            ]
        });
        let rule = field.copy_of.as_deref().unwrap_or("Set by the load");
        let made_up = field.sources.is_empty().then(|| ["", "", "", rule].map(String::from));
        rows.extend(sources.chain(made_up).map(|[table, names, types, rule]| {
            let column = field.column;
            [
                place(entry.table),
                column.name.to_string(),
                column.column_type.to_string(),
                field.purpose.into(),
                table,
                names,
                types,
                rule,
                yes_if(field.is_personal),
                column.description.to_string(),
            ]
        }));
    }
    rows
}

fn source_rows(lineages: &[Lineage<'_, '_>]) -> Vec<[String; 8]> {
    let columns = lineages
        .iter()
        .flat_map(|lineage| lineage.columns.iter().map(move |it| (lineage.stage, it)));
    let rows = columns.map(|(stage, descent)| {
        let stores = descent
            .stores()
            .map(|(entry, field)| format!("{}.{}", entry.table.object.name, field.column.name));
        let stores: Vec<String> =
            stores.chain(descent.uses.iter().map(|it| format!("({it})"))).collect();
        let keys: Vec<&str> =
            descent.keys().iter().map(|it| it.table.object.name.as_str()).collect();
        let (column, loaded) =
            (descent.column, if descent.targets.is_empty() { "no" } else { "yes" });
        [
            stage.full_name.to_string(),
            column.name.to_string(),
            column.column_type.to_string(),
            loaded.into(),
            stores.join(", "),
            keys.join(", "),
            yes_if(descent.is_personal()),
            column.description.to_string(),
        ]
    });
    rows.collect()
}

fn add_sheet<const N: usize>(
    book: &mut Workbook,
    name: &str,
    headings: [Heading; N],
    rows: Vec<[String; N]>,
) -> Result<(), XlsxError> {
    let plain = Format::new().set_text_wrap().set_align(FormatAlign::Top);
    let shaded = plain.clone().set_background_color(Color::RGB(0xF1F3F7));
    let title = Format::new()
        .set_bold()
        .set_font_color(Color::White)
        .set_background_color(Color::RGB(0x2F5BD0));
    let sheet = book.add_worksheet().set_name(name)?;
    for (column, (heading, width)) in (0..).zip(headings) {
        sheet
            .write_string_with_format(0, column, heading, &title)?
            .set_column_width(column, width)?;
    }
    // Every other table is shaded, so that the eye finds where one ends.
    let tables =
        rows.chunk_by(|one, other| one[0] == other[0]).zip([&plain, &shaded].into_iter().cycle());
    for (row, (cells, format)) in
        (1..).zip(tables.flat_map(|(rows, format)| rows.iter().map(move |it| (it, format))))
    {
        for (column, cell) in (0..).zip(cells) {
            sheet.write_string_with_format(
                row,
                column,
                cell.chars().take(CELL_LENGTH).collect::<String>(),
                format,
            )?;
        }
    }
    sheet.set_freeze_panes(1, 2)?.autofilter(0, 0, rows.len() as u32, N as u16 - 1)?;
    sheet.set_landscape().set_print_fit_to_pages(1, 0).set_repeat_rows(0, 0)?;
    Ok(())
}
