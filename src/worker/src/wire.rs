//! Messages between the page and the worker.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use js_sys::Array;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::preserve;
use wasm_bindgen::JsCast;
use wasm_bindgen::prelude::*;
use web_sys::{DedicatedWorkerGlobalScope, MessageEvent};

use crate::{Context, Failure, dispatch};

#[derive(Serialize, Deserialize)]
pub enum Request {
    Start {
        id: u32,
        kind: String,
        job: String,
        /// Blobs pass by reference, however large they are.
        #[serde(with = "preserve")]
        blobs: Array,
    },
    Cancel(u32),
}

#[derive(Serialize, Deserialize)]
pub enum Reply {
    /// The worker has loaded. It misses any request that comes earlier.
    Ready,
    /// From 0 to 1.
    Progress(u32, f64),
    Done {
        id: u32,
        outcome: Result<String, Failure>,
        #[serde(with = "preserve")]
        blobs: Array,
    },
}

/// Messages go as JavaScript values, not as bytes, so that they can hold blobs.
pub fn encode(message: &impl Serialize) -> JsValue {
    serde_wasm_bindgen::to_value(message).expect("messages are plain data")
}

pub fn decode<M: DeserializeOwned>(event: &MessageEvent) -> M {
    serde_wasm_bindgen::from_value(event.data()).expect("both sides are one build")
}

fn scope() -> DedicatedWorkerGlobalScope {
    js_sys::global().unchecked_into()
}

fn respond(reply: Reply) {
    scope().post_message(&encode(&reply)).expect("replies can be cloned");
}

#[derive(Default)]
struct Worker {
    running: HashMap<u32, Weak<Context>>,
    lab: Rc<RefCell<crate::lab::Held>>,
}

impl Worker {
    fn receive(&mut self, request: Request) {
        self.running.retain(|_, context| context.strong_count() > 0);
        match request {
            Request::Cancel(id) => {
                self.running.get(&id).and_then(Weak::upgrade).inspect(|it| it.cancel());
            }
            Request::Start { id, kind, job, blobs } => {
                let report = move |share| respond(Reply::Progress(id, share));
                let blobs = blobs.iter().map(JsCast::unchecked_into).collect();
                let context = Rc::new(Context::new(blobs, self.lab.clone(), Box::new(report)));
                self.running.insert(id, Rc::downgrade(&context));
                wasm_bindgen_futures::spawn_local(async move {
                    let outcome = dispatch(&kind, &job, &context).await;
                    respond(Reply::Done { id, outcome, blobs: context.output.clone() });
                });
            }
        }
    }
}

pub fn serve() {
    let mut worker = Worker::default();
    let receive =
        Closure::<dyn FnMut(MessageEvent)>::new(move |event| worker.receive(decode(&event)));
    scope().set_onmessage(Some(receive.into_js_value().unchecked_ref()));
    respond(Reply::Ready);
}
