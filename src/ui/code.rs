use leptos::prelude::*;
use vaultwright_editing::highlight::{self, Language, Style};

/// More lines than anyone reads on a page; a download has them all.
const MOST_LINES: usize = 1500;

pub fn coloured(line: &str, language: Language) -> impl IntoView + use<> {
    let piece = |(style, text): (Style, &str)| {
        let class = match style {
            Style::Plain => "",
            Style::Word => "code-word",
            Style::Quoted => "code-quoted",
            Style::Comment => "code-comment",
        };
        view! { <span class=class>{text.to_owned()}</span> }
    };
    highlight::pieces(line, language).into_iter().map(piece).collect_view()
}

/// Text to read, in colours.
#[component]
pub fn Code(
    label: &'static str,
    #[prop(into)] text: Signal<String>,
    #[prop(into)] language: Signal<Language>,
) -> impl IntoView {
    let lines = move || {
        let (text, language) = (text.read(), language.get());
        let line = |line| view! { <div>{coloured(line, language)}</div> };
        let more = text.lines().count().checked_sub(MOST_LINES).filter(|more| *more > 0);
        view! {
            {text.lines().take(MOST_LINES).map(line).collect_view()}
            {more.map(|more| view! { <div class="muted">"… and " {more} " more lines"</div> })}
        }
    };
    view! { <div class="code mono" class:prose=move || language.get() == Language::Plain role="region" aria-label=label tabindex="0">{lines}</div> }
}
