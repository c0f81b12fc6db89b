//! The options by which rows are read.

use leptos::prelude::*;
use vaultwright_rows::{Choice, DateOrder, DecimalMark, Options};

use crate::ui::chosen_index;

/// A way to set one option.
type Setting = (&'static str, fn(&mut Options));

const SEPARATORS: &[Setting] = &[
    ("Work it out", |it| it.separator = None),
    ("Tab", |it| it.separator = Some('\t')),
    ("Comma", |it| it.separator = Some(',')),
    ("Semicolon", |it| it.separator = Some(';')),
    ("Bar", |it| it.separator = Some('|')),
];
const HEADERS: &[Setting] = &[
    ("Work it out", |it| it.header_line = None),
    ("No header", |it| it.header_line = Some(0)),
    ("Header on line 1", |it| it.header_line = Some(1)),
];
const ENCODINGS: &[Setting] = &[
    ("UTF-8", |it| it.encoding = None),
    ("Windows-1252", |it| it.encoding = Some("windows-1252".into())),
    ("Windows-1250", |it| it.encoding = Some("windows-1250".into())),
    ("UTF-16", |it| it.encoding = Some("utf-16le".into())),
    ("Windows-1251", |it| it.encoding = Some("windows-1251".into())),
    ("ISO-8859-15", |it| it.encoding = Some("iso-8859-15".into())),
    ("Shift JIS", |it| it.encoding = Some("shift_jis".into())),
    ("GB 18030", |it| it.encoding = Some("gb18030".into())),
    ("Big5", |it| it.encoding = Some("big5".into())),
    ("EUC-KR", |it| it.encoding = Some("euc-kr".into())),
];
const TOTALS: &[Setting] = &[
    ("Ask", |it| it.totals_are_rows = None),
    ("Skip totals", |it| it.totals_are_rows = Some(false)),
    ("Keep totals", |it| it.totals_are_rows = Some(true)),
];
const MISSING: &[Setting] =
    &[("Ask", |it| it.missing_as_null = false), ("Read as NULL", |it| it.missing_as_null = true)];
const DATES: &[Setting] = &[
    ("Work it out", |it| it.spelling.date_order = None),
    ("Day first", |it| it.spelling.date_order = Some(DateOrder::DayFirst)),
    ("Month first", |it| it.spelling.date_order = Some(DateOrder::MonthFirst)),
];
const MARKS: &[Setting] = &[
    ("Work it out", |it| it.spelling.decimal_mark = None),
    ("Decimal point", |it| it.spelling.decimal_mark = Some(DecimalMark::Point)),
    ("Decimal comma", |it| it.spelling.decimal_mark = Some(DecimalMark::Comma)),
];
const ZONES: &[Setting] = &[
    ("Must be stated", |it| it.spelling.utc = false),
    ("UTC unless stated", |it| it.spelling.utc = true),
];

fn changed(options: &Options, set: impl FnOnce(&mut Options)) -> Options {
    let mut options = options.clone();
    set(&mut options);
    options
}

/// Buttons that settle what an error left open.
#[component]
pub fn Choices(choice: Choice, options: Signal<Options>, set: Callback<Options>) -> impl IntoView {
    let settings = match choice {
        Choice::Encoding => &ENCODINGS[..4],
        Choice::Header => HEADERS,
        Choice::DateOrder => DATES,
        Choice::DecimalMark => MARKS,
        Choice::Zone => ZONES,
        Choice::Totals => TOTALS,
        Choice::Missing => MISSING,
        Choice::Sheet => &[],
    };
    let button = |&(label, apply): &Setting| {
        view! { <button on:click=move |_| set.run(changed(&options.get(), apply))>{label}</button> }
    };
    settings.iter().skip(1).map(button).collect_view()
}

#[component]
pub fn ReadingForm(options: Signal<Options>, set: Callback<Options>) -> impl IntoView {
    let select = move |title: &'static str, settings: &'static [Setting]| {
        let option = move |&(label, apply): &Setting| {
            let is_chosen = move || options.with(|now| changed(now, apply) == *now);
            view! { <option prop:selected=is_chosen>{label}</option> }
        };
        let choose = move |event: web_sys::Event| {
            set.run(changed(&options.get(), settings[chosen_index(&event)].1));
        };
        view! { <label>{title} <select on:change=choose>{settings.iter().map(option).collect_view()}</select></label> }
    };
    let set_header = move |event| {
        let line = event_target_value(&event).parse().ok();
        set.run(changed(&options.get(), |it| it.header_line = line));
    };
    let set_sheet = move |event| {
        let sheet = Some(event_target_value(&event)).filter(|name| !name.is_empty());
        set.run(changed(&options.get(), |it| it.sheet = sheet));
    };
    let header = move || options.read().header_line.map(|it| it.to_string()).unwrap_or_default();
    view! {
        <div class="lab-form">
            {select("Separator", SEPARATORS)}
            <label>
                "Header line (0 for none)"
                <input type="number" min="0" placeholder="Work it out" prop:value=header on:change=set_header />
            </label>
            {select("Encoding", ENCODINGS)}
            {select("Dates such as 03/04/2024", DATES)}
            {select("Numbers such as 1,234", MARKS)}
            {select("Offset of a timestamptz", ZONES)}
            {select("Rows such as Total", TOTALS)}
            {select("Columns that the rows lack", MISSING)}
            <label>
                "Sheet of a workbook"
                <input placeholder="Work it out" prop:value=move || options.get().sheet.unwrap_or_default() on:change=set_sheet />
            </label>
        </div>
    }
}
