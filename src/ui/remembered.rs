use std::str::FromStr;

use leptos::prelude::*;

/// A preference that outlasts the visit, where the browser lets it.
pub fn remembered<T>(name: &'static str, default: T) -> RwSignal<T>
where
    T: FromStr + ToString + Send + Sync + 'static,
{
    let key = format!("vaultwright-{name}");
    let storage = window().local_storage().ok().flatten();
    let stored = storage.as_ref().and_then(|storage| storage.get_item(&key).ok()??.parse().ok());
    let value = RwSignal::new(stored.unwrap_or(default));
    let store = move |text: &String, _: Option<&String>, _: Option<()>| {
        storage.as_ref().map(|storage| storage.set_item(&key, text));
    };
    Effect::watch(move || value.read().to_string(), store, false);
    value
}
