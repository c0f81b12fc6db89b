//! An export's README, laid out. It has only headings, paragraphs, tables and indented code.

use leptos::prelude::*;

use super::findings::sentence;

fn table(block: &str) -> AnyView {
    let cells = |line: &str| {
        let cells = line.trim_matches('|').split(" | ");
        cells.map(|cell| view! { <td>{sentence(cell.trim())}</td> }).collect_view()
    };
    let rows = block.lines().filter(|line| !line.starts_with("|-"));
    view! { <table><tbody>{rows.map(|line| view! { <tr>{cells(line)}</tr> }).collect_view()}</tbody></table> }
        .into_any()
}

pub fn readme(text: &str) -> AnyView {
    let block = |block: &str| match block.chars().next() {
        Some('#') => view! { <h3>{block.trim_start_matches('#').to_owned()}</h3> }.into_any(),
        Some('|') => table(block),
        Some(' ' | '-') => view! { <pre>{block.to_owned()}</pre> }.into_any(),
        _ => view! { <p>{sentence(block)}</p> }.into_any(),
    };
    view! {
        <div class="readme" role="region" aria-label="Script" tabindex="0">
            {text.split("\n\n").map(block).collect_view()}
        </div>
    }
    .into_any()
}
