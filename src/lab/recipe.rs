//! Edits the recipe, the algorithm and the form of digests.

use std::sync::Arc;

use leptos::prelude::*;
use vaultwright_hash::{KNOBS, Knob};
use vaultwright_model::recipe::Rules;
use vaultwright_model::{Algorithm, DigestForm, Edit, Recipe, Settings};

use crate::editor::Editor;
use crate::ui::chosen_index;

const FORMS: [(DigestForm, &str); 2] =
    [(DigestForm::Bytes, "Bytes"), (DigestForm::Hex, "Hex text")];

fn change(editor: Editor, change: impl FnOnce(&mut Settings)) {
    let mut settings = editor.model().settings.clone();
    change(Arc::make_mut(&mut settings));
    editor.apply(Edit::Settings(settings));
}

fn change_rules(editor: Editor, set: impl FnOnce(&mut Rules)) {
    change(editor, |settings| {
        let mut rules = settings.recipe.rules(settings.target);
        set(&mut rules);
        settings.recipe = Recipe::with_rules(rules, settings.target);
    });
}

fn select(
    title: &'static str,
    labels: Vec<&'static str>,
    chosen: Signal<Option<usize>>,
    choose: Callback<usize>,
) -> AnyView {
    let option = |(at, label)| view! { <option prop:selected=move || chosen.get() == Some(at)>{label}</option> };
    let choose = move |event| choose.run(chosen_index(&event));
    view! { <label>{title} <select on:change=choose>{labels.into_iter().enumerate().map(option).collect_view()}</select></label> }.into_any()
}

#[component]
pub fn RecipeEditor() -> impl IntoView {
    let editor = Editor::current();
    let settings = Memo::new(move |_| editor.model().settings.clone());
    let rules = Memo::new(move |_| settings.with(|it| it.recipe.rules(it.target)));
    let recipes =
        move || Recipe::NAMED.map(|it| it.1).into_iter().chain([Recipe::Custom(rules.get())]);
    let recipe = select(
        "Recipe",
        untrack(recipes).map(|it| it.title()).collect(),
        Signal::derive(move || recipes().position(|it| it == settings.read().recipe)),
        Callback::new(move |at| {
            change(editor, |it| it.recipe = recipes().nth(at).unwrap_or_default())
        }),
    );
    let algorithm = select(
        "Algorithm",
        Algorithm::ALL.map(Algorithm::title).into(),
        Signal::derive(move || {
            Algorithm::ALL.iter().position(|it| *it == settings.read().algorithm)
        }),
        Callback::new(move |at: usize| change(editor, |it| it.algorithm = Algorithm::ALL[at])),
    );
    let form = select(
        "Digests are stored as",
        FORMS.map(|it| it.1).into(),
        Signal::derive(move || FORMS.iter().position(|it| it.0 == settings.read().digests)),
        Callback::new(move |at: usize| change(editor, |it| it.digests = FORMS[at].0)),
    );
    let knob = move |knob: &'static Knob| match knob.text {
        Some(text) => {
            let set = move |event| {
                change_rules(editor, |rules| *text(rules) = event_target_value(&event).into())
            };
            let value = move || text(&mut rules.get()).to_string();
            view! { <label>{knob.title} <input class="mono" placeholder="none" prop:value=value on:change=set /></label> }.into_any()
        }
        None => select(
            knob.title,
            knob.choices.iter().map(|choice| choice.label).collect(),
            Signal::derive(move || knob.chosen(&rules.read())),
            Callback::new(move |at: usize| change_rules(editor, knob.choices[at].set)),
        ),
    };
    let is_custom = Memo::new(move |_| matches!(settings.read().recipe, Recipe::Custom(_)));
    let details = NodeRef::<leptos::html::Details>::new();
    Effect::new(move || {
        details.get().filter(|_| is_custom.get()).inspect(|it| it.set_open(true));
    });
    let advice = move || match settings.read().recipe {
        Recipe::Portable => {
            "One digest for one value on every platform, and different values never share an input."
        }
        Recipe::Custom(_) => {
            "For a vault that already has digests. Values that these rules spell alike count as equal."
        }
        _ => {
            "For a vault that this package has loaded. A change of letter case or of outer spaces makes no new version."
        }
    };
    view! {
        <div class="stack">
            <div class="lab-form">{recipe} {algorithm} {form}</div>
            <p class="help">{advice}</p>
            <details node_ref=details>
                <summary>"Rules"</summary>
                <div class="lab-form">{KNOBS.iter().map(knob).collect_view()}</div>
            </details>
        </div>
    }
}
