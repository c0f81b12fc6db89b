use leptos::prelude::*;
use smol_str::ToSmolStr;
use vaultwright_model::{Edit, ExtraColumn, HistoryMode, KeyMode, Name, Settings, Target};

use super::{environments, naming};
use crate::editor::{Command, Editor};
use crate::form::{Control, Field, check, pair, part, pick, section, stack, text, when};
use crate::later::later;
use crate::shell::mounts;
use crate::ui::{Dialog, Tabs};

const KEYS: [(KeyMode, &str); 2] = [
    (KeyMode::Hash, "Hash keys (Data Vault 2)"),
    (KeyMode::Sequence, "Sequence numbers (Data Vault 1)"),
];
const HISTORY: [(HistoryMode, &str); 2] =
    [(HistoryMode::InsertOnly, "Insert-only"), (HistoryMode::EndDated, "End-dated")];

#[derive(Clone, Copy, PartialEq)]
enum Page {
    Loading,
    Hashing,
    Names,
    Environments,
}

#[component]
pub fn SettingsDialog() -> impl IntoView {
    let editor = Editor::current();
    let (is_open, page) = (RwSignal::new(false), RwSignal::new(Page::Loading));
    editor.register(Command::new("Model", "Settings", move || is_open.set(true)).keys(&["Mod+,"]));
    let opened =
        move || later!(|is_open: RwSignal<bool>, page: RwSignal<Page>| dialog(is_open, page));
    view! { <Show when=move || is_open.get()>{opened}</Show> }
}

fn dialog(is_open: RwSignal<bool>, page: RwSignal<Page>) -> impl IntoView {
    let tabs = || {
        let titles = [
            (Page::Loading, "Loading"),
            (Page::Hashing, "Hashing"),
            (Page::Names, "Names"),
            (Page::Environments, "Environments"),
        ];
        titles.map(|(page, title)| (page, title.into_any())).into()
    };
    let form = |page| {
        let settings = Field::of_model(
            |model| Some(Settings::clone(&model.settings)),
            |_, it| Edit::Settings(it.into()),
        )?;
        match page {
            Page::Loading => Some(loading(settings)),
            Page::Hashing => Some(mounts::recipe_editor()),
            Page::Names => Some(naming::form(settings)),
            Page::Environments => environments::form(),
        }
    };
    view! {
        <Dialog title="Settings" wide=true on_close=move || is_open.set(false)>
            <div class="tab-bar">
                <Tabs label="Settings" tabs=tabs() current=Signal::derive(move || Some(page.get())) choose=move |it| page.set(it) />
            </div>
            <For each=move || [page.get()] key=|page| *page as u8 let:page>
                <div class="settings" role="tabpanel">{untrack(|| form(page))}</div>
            </For>
        </Dialog>
    }
}

fn loading(settings: Field<Settings>) -> AnyView {
    let end_dating = move || {
        vec![
            check(
                "End one tick before the next start",
                part!(settings.end_dating.tick_before),
                "For queries with BETWEEN.",
            ),
            check(
                "End the last version on 9999-12-31",
                part!(settings.end_dating.far_end),
                "Otherwise its end is NULL.",
            ),
            check(
                "Start the first version on 0001-01-01",
                part!(settings.end_dating.far_start),
                "",
            ),
        ]
    };
    let extra = |column: ExtraColumn, label, help| {
        let is_on = settings.map(
            move |it| it.extra_columns.contains(&column),
            move |it, is_on| {
                it.extra_columns.remove(&column);
                it.extra_columns.extend(is_on.then_some(column));
            },
        );
        check(label, is_on, help)
    };
    let percent = settings.map(
        |it| it.max_reject_percent.map(|it| it.to_smolstr()).unwrap_or_default(),
        |it, text: Name| it.max_reject_percent = text.trim().parse().ok(),
    );
    let no_percent = |text: &str| {
        let is_sound =
            text.trim().is_empty() || text.trim().parse::<u8>().is_ok_and(|it| it <= 100);
        (!is_sound).then(|| "Write a whole number from 0 to 100.".into())
    };
    let vault = section(
        "The vault",
        "",
        vec![
            pick("Platform", part!(settings.target), &Target::ALL.map(|it| (it, it.title())))
                .titled(
                    "Whose limits are checked, and whose SQL is shown. You can export for any.",
                ),
            pick("Keys", part!(settings.keys), &KEYS).titled(
                "Hash keys are computed from business keys; sequence numbers must be looked up.",
            ),
            pick("History", part!(settings.history), &HISTORY).titled(
                "Insert-only never updates a row. End-dated also stores each version's end.",
            ),
            when(move || settings.value.read().history == HistoryMode::EndDated, end_dating),
        ],
    );
    let loads = section(
        "Loads",
        "",
        vec![
            text("Most rows to set aside, in percent", percent)
                .placeholder("No limit")
                .refusing(no_percent)
                .titled("A load fails if it would reject more of a table's rows."),
            check(
                "Empty satellite rows",
                part!(settings.empty_rows),
                "Gives each new key an empty row in its satellites, so that joins to them can be inner.",
            ),
        ],
    );
    let columns = section(
        "More system columns",
        "",
        vec![
            extra(ExtraColumn::AppliedDate, "Applied date", "When the row held in the source."),
            extra(
                ExtraColumn::ExtractDate,
                "Extract date",
                "When the row was taken from the source.",
            ),
            extra(
                ExtraColumn::LoadId,
                "Load id",
                "The load cycle or task id that your scheduler passes in.",
            ),
        ],
    );
    pair(vault, stack(vec![loads, columns]))
}
