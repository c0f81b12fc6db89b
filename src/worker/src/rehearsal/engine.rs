//! DuckDB-Wasm, by way of `web/engine.js`.

use std::cell::RefCell;
use std::pin::pin;

use futures::future::{Either, select};
use gloo_timers::future::TimeoutFuture;
use js_sys::Promise;
use vaultwright_rehearsal::{Engine, Row};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

use crate::{Context, Failure};

/// The share of a first run's progress that fetching the engine stands for.
pub const FETCHING: f64 = 0.5;

#[wasm_bindgen]
extern "C" {
    fn import(address: &str) -> Promise;

    type Module;
    #[wasm_bindgen(method)]
    fn start(this: &Module) -> Wasm;

    #[derive(Clone)]
    pub type Wasm;
    #[wasm_bindgen(method, getter)]
    fn arrived(this: &Wasm) -> f64;
    #[wasm_bindgen(method)]
    fn reset(this: &Wasm) -> Promise;
    #[wasm_bindgen(method, js_name = put)]
    fn put_file(this: &Wasm, name: &str, text: &str) -> Promise;
    #[wasm_bindgen(method, js_name = run)]
    fn run_sql(this: &Wasm, sql: &str) -> Promise;
    #[wasm_bindgen(method)]
    fn stop(this: &Wasm);
}

thread_local! {
    static RUNNING: RefCell<Option<Wasm>> = const { RefCell::new(None) };
}

async fn settled(promise: Promise) -> Result<JsValue, String> {
    let message = |error: JsValue| error.unchecked_into::<js_sys::Error>().message().into();
    JsFuture::from(promise).await.map_err(message)
}

/// The engine with an empty database. It is fetched and started if it is not running.
pub async fn emptied(context: &Context) -> Result<Wasm, Failure> {
    let failed = |cause| {
        stop();
        Failure::Other(format!("The engine could not be loaded from this site. {cause}"))
    };
    let engine = match RUNNING.with_borrow(Clone::clone) {
        Some(engine) => engine,
        None => {
            let module = settled(import("./engine/engine.js")).await.map_err(failed)?;
            module.unchecked_into::<Module>().start()
        }
    };
    RUNNING.set(Some(engine.clone()));
    let mut resetting = pin!(settled(engine.reset()));
    loop {
        match select(&mut resetting, TimeoutFuture::new(120)).await {
            Either::Left((outcome, _)) => return outcome.map(|_| engine).map_err(failed),
            Either::Right(_) => context.progress(engine.arrived().min(1.0) * FETCHING).await?,
        }
    }
}

/// Ends the engine, whatever it is doing, with all that it holds.
pub fn stop() {
    RUNNING.take().inspect(Wasm::stop);
}

impl Engine for Wasm {
    async fn run(&self, statement: &str) -> Result<Vec<Row>, String> {
        let rows = settled(self.run_sql(statement)).await?.as_string().unwrap_or_default();
        serde_json::from_str(&rows).map_err(|error| error.to_string())
    }

    async fn put(&self, path: &str, text: &str) -> Result<(), String> {
        settled(self.put_file(path, text)).await.map(drop)
    }
}
