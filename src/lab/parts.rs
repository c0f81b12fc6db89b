//! Small pieces that several views share.

use icondata_lu::{LuInfo, LuTriangleAlert};
use leptos::prelude::*;
use vaultwright_hash::lab::Observation;
use vaultwright_hash::visible::pieces;

use super::state::Lab;
use crate::jobs::Progress;
use crate::ui::Icon;

/// Text with its invisible characters shown as marks.
pub fn visible(text: Option<&str>) -> AnyView {
    let Some(text) = text.filter(|text| !text.is_empty()) else {
        return view! { <i class="lab-null">{if text.is_some() { "empty" } else { "NULL" }}</i> }
            .into_any();
    };
    let piece = |(text, mark): (String, Option<String>)| {
        view! { <span class=mark.is_some().then_some("lab-mark") title=mark>{text}</span> }
    };
    pieces(text).into_iter().map(piece).collect_view().into_any()
}

#[component]
pub fn JobProgress(progress: Progress, on_cancel: Callback<()>) -> impl IntoView {
    view! {
        <Show when=move || progress.read().is_some()>
            <div class="row lab-progress">
                <progress class="grow" aria-label="Progress" value=move || progress.get() />
                <button class="quiet" on:click=move |_| on_cancel.run(())>"Stop"</button>
            </div>
        </Show>
    }
}

#[component]
pub fn Observed(lab: Lab, observation: Observation) -> impl IntoView {
    let Observation { is_warning, subject, message, rows, remedies } = observation;
    let model = lab.editor.model_untracked();
    let buttons = remedies.into_iter().filter_map(|remedy| {
        let label = remedy.fix(&model)?.label;
        let apply = move |_| {
            let Some(fix) = remedy.fix(&lab.editor.model()) else { return };
            let mut fixed = (*lab.editor.model()).clone();
            fixed.apply(fix.edit.clone());
            let placing = vaultwright_diagram::settle(&fixed);
            lab.editor.apply(vaultwright_model::Edit::All(
                [fix.edit].into_iter().chain(placing).collect(),
            ));
        };
        Some(view! { <button on:click=apply>{label}</button> })
    });
    let title = format!("The rows behind the finding on {subject}");
    let show = (!rows.is_empty()).then(|| {
        let show = move |_| lab.show_only(title.clone(), rows.clone());
        view! { <button class="quiet" on:click=show>"Show rows"</button> }
    });
    view! {
        <li class="lab-observation">
            <span class=if is_warning { "warning" } else { "hint" } role="img" aria-label=if is_warning { "Warning" } else { "Hint" }>
                <Icon of=if is_warning { LuTriangleAlert } else { LuInfo } />
            </span>
            <div class="grow">
                <p><strong>{subject.to_string()}</strong> ": " {message}</p>
                <div class="row">{buttons.collect_view()} {show}</div>
            </div>
        </li>
    }
}
