//! Views that the editor does not need at first. The site's build moves them, with all the code
//! that only they reach, into a module that is fetched when the first of them is shown.

use futures::future::LocalBoxFuture;
use gloo::timers::future::TimeoutFuture;
use leptos::prelude::*;
use leptos::task::spawn_local;
use vaultwright_worker::Failure;

use crate::editor::Editor;

const RETRY_MILLISECONDS: u32 = 2000;

/// `later!(|name: Type, …| view)` shows the view once its code is there. It can use only the
/// variables that it lists, since a closure's code would stay with the code that makes the closure.
/// `later!(in module, |…| view)` gives it a module apart from all the others.
macro_rules! later {
    (|| $view:expr) => { later!(| | $view) };
    (|$($name:ident: $type:ty),*| $view:expr) => { later!(in later, |$($name: $type),*| $view) };
    (in $module:ident, |$($name:ident: $type:ty),*| $view:expr) => {{
        type Build = fn($($type),*) -> leptos::prelude::AnyView;
        const BUILD: Build = |$($name),*| leptos::prelude::IntoAny::into_any($view);
        #[cfg(feature = "split")]
        #[wasm_split_helpers::wasm_split($module, fallible)]
        fn fetch() -> Result<Build, wasm_split_helpers::SplitLoaderError> {
            Ok(BUILD)
        }
        #[cfg(not(feature = "split"))]
        async fn fetch() -> Result<Build, std::convert::Infallible> {
            Ok(BUILD)
        }
        $crate::later::once_fetched(Box::new(move || {
            $(let $name = Clone::clone(&$name);)*
            Box::pin(async move {
                let build = fetch().await.ok()?;
                Some(Box::new(move || build($($name),*)) as $crate::later::Ready)
            })
        }))
    }};
}
pub(crate) use later;

pub type Ready = Box<dyn FnOnce() -> AnyView>;

/// Tries until the code has come, or the view is no longer wanted.
pub fn once_fetched(fetch: Box<dyn Fn() -> LocalBoxFuture<'static, Option<Ready>>>) -> AnyView {
    let (editor, ready) = (Editor::current(), RwSignal::new_local(None));
    spawn_local(async move {
        for attempt in (0..).take_while(|_| !ready.is_disposed()) {
            match fetch().await {
                Some(build) => return drop(ready.try_set(Some(build))),
                None if attempt == 0 => editor.notify_error(Failure::NotLoaded.to_string()),
                None => {}
            }
            TimeoutFuture::new(RETRY_MILLISECONDS).await;
        }
    });
    let view = move || {
        ready.track();
        match ready.try_update_untracked(Option::take).flatten() {
            Some(build) => untrack(build),
            None => view! { <div class="notice awaited">"Loading…"</div> }.into_any(),
        }
    };
    view.into_any()
}
