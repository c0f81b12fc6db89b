//! Draws the rows in view, of millions.

use icondata_lu::LuKeyRound;
use leptos::{html, prelude::*};
use vaultwright_hash::Gap;
use vaultwright_hash::lab::{Line, Summary};
use vaultwright_model::counted;
use vaultwright_model::{DataType, Name};
use vaultwright_worker::lab::{Lines, Spot};

use super::state::Lab;
use super::visible;
use crate::jobs::Latest;
use crate::ui::IconButton;

const ROW_HEIGHT: usize = 24;
/// Browsers cap an element's height, so beyond this a pixel of scrolling stands for more.
const TALLEST: usize = 8_000_000;
const SHOWN_COLUMNS: usize = 200;

#[component]
pub fn Grid(lab: Lab) -> impl IntoView {
    let scroller = NodeRef::<html::Div>::new();
    let count = Memo::new(move |_| match &*lab.only.read() {
        Some((_, rows)) => rows.len(),
        None => lab.summary.read().as_ref().map_or(0, |summary| summary.rows),
    });
    let row_at = move |place: usize| {
        lab.only.read().as_ref().map_or(Some(place), |it| it.1.get(place).copied())
    };
    let height = move || ((count.get() + 1) * ROW_HEIGHT).min(TALLEST);
    // How many rows fit, and how many pixels of scrolling make a row.
    let measure = move |scroller: &web_sys::HtmlDivElement| {
        let fit = (scroller.client_height() as usize / ROW_HEIGHT).saturating_sub(1).max(1);
        let scrollable = f64::from(scroller.scroll_height() - scroller.client_height());
        (fit, (scrollable / count.get().saturating_sub(fit).max(1) as f64).max(f64::EPSILON))
    };
    let first = RwSignal::new(0);
    let scrolled = move |_| {
        let Some(scroller) = scroller.try_get_untracked().flatten() else { return };
        first.set((f64::from(scroller.scroll_top()) / measure(&scroller).1).round() as usize);
    };
    let first = Memo::new(move |_| first.get().min(count.get().saturating_sub(1)));
    let lines = Latest::<Vec<Line>>::new();
    Effect::new(move || {
        // No grid is taller than the window, whatever the dock's size.
        let most = window().inner_height().ok().and_then(|it| it.as_f64()).unwrap_or(0.0) as usize
            / ROW_HEIGHT;
        let places = first.get()..count.get().min(first.get() + most);
        if matches!(*lab.open.outcome.read(), Some(Ok(_))) {
            lines.start(Lines(places.filter_map(row_at).collect()), Vec::new());
        }
    });
    let press = move |event: web_sys::KeyboardEvent| {
        let (Some(scroller), Some(summary)) = (scroller.get(), lab.summary.get()) else { return };
        let (fit, pixels) = measure(&scroller);
        let (down, right) = match event.key().as_str() {
            "ArrowDown" => (1, 0),
            "ArrowUp" => (-1, 0),
            "ArrowRight" => (0, 1),
            "ArrowLeft" => (0, -1),
            "PageDown" => (fit as isize, 0),
            "PageUp" => (-(fit as isize), 0),
            "Home" => (isize::MIN, 0),
            "End" => (isize::MAX, 0),
            "Escape" => return lab.spot.set(None),
            _ => return,
        };
        event.prevent_default();
        let place_of = |row| {
            lab.only.read().as_ref().map_or(Some(row), |it| it.1.iter().position(|&it| it == row))
        };
        let moved = |spot: Spot| {
            Some((
                place_of(spot.row)?.saturating_add_signed(down),
                spot.output.saturating_add_signed(right),
            ))
        };
        let (place, output) = lab.spot.get().and_then(moved).unwrap_or((first.get(), 0));
        let place = place.min(count.get().saturating_sub(1));
        let output = output.min(summary.outputs.len().saturating_sub(1));
        lab.spot.set(row_at(place).map(|row| Spot { row, output }));
        let top = first.get().clamp((place + 1).saturating_sub(fit), place);
        scroller.set_scroll_top((top as f64 * pixels).round() as i32);
    };
    view! {
        <div class="lab-grid">
            <div class="lab-scroller" node_ref=scroller tabindex="0" role="region" aria-label="Rows and their digests" on:scroll=scrolled on:keydown=press>
                <div class="lab-extent" style:height=move || format!("{}px", height())>
                    <div class="lab-window"><table class="lab-table" aria-rowcount=move || count.get() + 1>
                        <thead>{move || lab.summary.get().map(|summary| heading(lab, summary))}</thead>
                        <tbody>{move || lines.answer().unwrap_or_default().into_iter().map(|it| line(lab, it)).collect_view()}</tbody>
                    </table></div>
                </div>
            </div>
            <Status lab />
        </div>
    }
}

fn heading(lab: Lab, Summary { outputs, columns, trial_key, .. }: Summary) -> impl IntoView {
    let output = |name: Name| view! { <th scope="col" class="lab-output" title=name.to_string()>{name.to_string()}</th> };
    let column = |(name, data_type): (Name, DataType)| {
        let toggle = trial_key.clone().map(|mut key| {
            let is_part = key.extract_if(.., |part| *part == name).count() > 0;
            key.extend((!is_part).then(|| name.clone()));
            let toggle = move |_| lab.trial_key.set(key.clone());
            let label = format!("{name} is part of the key");
            view! { <IconButton of=LuKeyRound label attr:aria-pressed=is_part.to_string() on:click=toggle /> }
        });
        view! { <th scope="col" title=format!("{name}: {data_type}")>{toggle} {name.to_string()}</th> }
    };
    view! {
        <tr>
            <th scope="col" class="lab-line">"Line"</th>
            {outputs.into_iter().map(output).collect_view()}
            {columns.into_iter().take(SHOWN_COLUMNS).map(column).collect_view()}
        </tr>
    }
}

fn line(lab: Lab, Line { row, line, digests, values }: Line) -> impl IntoView {
    let digest = move |(output, digest): (usize, Result<String, Gap>)| {
        let spot = Some(Spot { row, output });
        let is_faint = !digest.as_ref().is_ok_and(|hex| hex.bytes().any(|digit| digit != b'0'));
        let title = digest.clone().unwrap_or_else(|gap| format!("None: {}", gap.reason()));
        view! {
            <td class="lab-output" class:muted=is_faint class:chosen=move || lab.spot.get() == spot title=title on:click=move |_| lab.spot.set(spot)>
                {digest.unwrap_or("—".into())}
            </td>
        }
    };
    let value = |value: &Option<String>| view! { <td>{visible(value.as_deref())}</td> };
    view! {
        <tr aria-rowindex=row + 2>
            <th scope="row" class="lab-line">{line}</th>
            {digests.into_iter().enumerate().map(digest).collect_view()}
            {values.iter().take(SHOWN_COLUMNS).map(value).collect_view()}
        </tr>
    }
}

#[component]
fn Status(lab: Lab) -> impl IntoView {
    let read = move || {
        let summary = lab.summary.get()?;
        let trial = summary.trial_key.map(|_| {
            "Nothing loads from this table yet, so the key icons choose a trial key".into()
        });
        let facts = [counted(summary.rows, "row")]
            .into_iter()
            .chain(trial)
            .chain([summary.layout.describe()]);
        Some(facts.chain(summary.notes).collect::<Vec<_>>().join(" · "))
    };
    view! {
        <div class="lab-status row help">
            {move || match lab.only.get() {
                Some((title, _)) => view! {
                    <span class="clip">{title}</span>
                    <button class="quiet" on:click=move |_| lab.only.set(None)>"Show all rows"</button>
                }
                .into_any(),
                None => view! {
                    <span class="clip" title=read>{read}</span>
                    <button class="quiet" on:click=move |_| lab.shows_reading.set(true)>"Read another way…"</button>
                }
                .into_any(),
            }}
        </div>
    }
}
