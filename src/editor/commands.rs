//! What the user can ask for by a shortcut, a menu or the command palette.

use std::sync::Arc;

use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, Event, KeyboardEvent};

use super::Editor;

#[derive(Clone)]
pub struct Command {
    pub group: &'static str,
    /// No two commands share one.
    pub title: &'static str,
    /// Such as `Mod+Shift+Z`, `Delete`, `Shift+1` or `?`. `Mod` is Cmd on a Mac, else Ctrl.
    pub keys: &'static [&'static str],
    works_while_typing: bool,
    action: Arc<dyn Fn() + Send + Sync>,
    enabled: Arc<dyn Fn() -> bool + Send + Sync>,
}

impl Command {
    pub fn new(
        group: &'static str,
        title: &'static str,
        action: impl Fn() + Send + Sync + 'static,
    ) -> Self {
        let (action, enabled) = (Arc::new(action), Arc::new(|| true));
        Self { group, title, keys: &[], works_while_typing: false, action, enabled }
    }

    pub fn keys(self, keys: &'static [&'static str]) -> Self {
        Self { keys, ..self }
    }

    /// Its shortcuts also work in a text field.
    pub fn while_typing(self) -> Self {
        Self { works_while_typing: true, ..self }
    }

    pub fn when(self, enabled: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        Self { enabled: Arc::new(enabled), ..self }
    }

    pub fn is_enabled(&self) -> bool {
        (self.enabled)()
    }

    pub fn run(&self) {
        untrack(|| {
            if self.is_enabled() {
                (self.action)();
            }
        });
    }
}

impl Editor {
    /// Offers the command for as long as the calling component lives.
    pub fn register(self, command: Command) {
        let action = command.action.clone();
        self.commands.update(|commands| commands.push(command));
        on_cleanup(move || {
            self.commands.try_update(|all| all.retain(|it| !Arc::ptr_eq(&it.action, &action)));
        });
    }

    pub fn command(self, title: &str) -> Option<Command> {
        self.commands.read().iter().find(|command| command.title == title).cloned()
    }

    pub fn run(self, title: &str) {
        if let Some(command) = untrack(|| self.command(title)) {
            command.run();
        }
    }

    /// Runs the command that the key stands for, unless a panel has used the key already.
    pub fn press(self, event: &KeyboardEvent) {
        if event.default_prevented() || is_within(event, "dialog") {
            return;
        }
        let typing = is_typing(event);
        let commands = self.commands.get_untracked();
        let meant = commands.iter().find(|command| {
            (command.works_while_typing || !typing)
                && command.keys.iter().any(|keys| is_pressed(keys, event))
                && untrack(|| command.is_enabled())
        });
        if let Some(command) = meant {
            event.prevent_default();
            command.run();
        }
    }
}

fn is_within(event: &Event, selector: &str) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| matches!(target.closest(selector), Ok(Some(_))))
}

/// Whether the event belongs to a form field.
pub fn is_typing(event: &Event) -> bool {
    is_within(event, "input, textarea, select")
}

fn is_pressed(keys: &str, event: &KeyboardEvent) -> bool {
    let (held, key) =
        keys.strip_suffix("++").map_or(keys.rsplit_once('+').unwrap_or(("", keys)), |it| (it, "+"));
    let is_digit = key.bytes().all(|byte| byte.is_ascii_digit());
    // Whether a sign takes Shift depends on the keyboard's layout.
    let is_sign = key.bytes().all(|byte| byte.is_ascii_punctuation());
    let same_key = match key {
        "Space" => event.key() == " ",
        _ if is_digit => event.code().strip_prefix("Digit") == Some(key),
        _ => event.key().eq_ignore_ascii_case(key),
    };
    same_key
        && held.contains("Mod") == (event.ctrl_key() || event.meta_key())
        && held.contains("Alt") == event.alt_key()
        && (is_sign || held.contains("Shift") == event.shift_key())
}

/// A shortcut as this computer's keyboard labels it.
pub fn shortcut_label(keys: &str) -> String {
    let is_mac = window().navigator().user_agent().is_ok_and(|agent| agent.contains("Mac"));
    keys.replace("Mod", if is_mac { "⌘" } else { "Ctrl" })
}
