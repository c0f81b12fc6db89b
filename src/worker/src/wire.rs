//! Messages between the page and the worker.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::{Rc, Weak};

use gloo_worker::{HandlerId, Registrable, WorkerScope};
use js_sys::Array;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_wasm_bindgen::preserve;
use wasm_bindgen::{JsCast, JsValue};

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
    /// From 0 to 1.
    Progress(u32, f64),
    Done {
        id: u32,
        outcome: Result<String, Failure>,
        #[serde(with = "preserve")]
        blobs: Array,
    },
}

/// Sends messages as JavaScript values, not as bytes, so that they can hold blobs.
pub struct Codec;

impl gloo_worker::Codec for Codec {
    fn encode<I: Serialize>(input: I) -> JsValue {
        serde_wasm_bindgen::to_value(&input).expect("messages are plain data")
    }

    fn decode<O: DeserializeOwned>(input: JsValue) -> O {
        serde_wasm_bindgen::from_value(input).expect("both sides are one build")
    }
}

#[derive(Default)]
pub struct Worker {
    running: HashMap<u32, Weak<Context>>,
    lab: Rc<RefCell<crate::lab::Held>>,
}

impl gloo_worker::Worker for Worker {
    type Message = ();
    type Input = Request;
    type Output = Reply;

    fn create(_: &WorkerScope<Self>) -> Self {
        Self::default()
    }

    fn update(&mut self, _: &WorkerScope<Self>, (): ()) {}

    fn received(&mut self, scope: &WorkerScope<Self>, request: Request, page: HandlerId) {
        self.running.retain(|_, context| context.strong_count() > 0);
        match request {
            Request::Cancel(id) => {
                self.running.get(&id).and_then(Weak::upgrade).inspect(|it| it.cancel());
            }
            Request::Start { id, kind, job, blobs } => {
                let (scope, reporter) = (scope.clone(), scope.clone());
                let report = move |share| reporter.respond(page, Reply::Progress(id, share));
                let blobs = blobs.iter().map(JsCast::unchecked_into).collect();
                let context = Rc::new(Context::new(blobs, self.lab.clone(), Box::new(report)));
                self.running.insert(id, Rc::downgrade(&context));
                wasm_bindgen_futures::spawn_local(async move {
                    let outcome = dispatch(&kind, &job, &context).await;
                    scope.respond(page, Reply::Done { id, outcome, blobs: context.output.clone() });
                });
            }
        }
    }
}

pub fn serve() {
    Worker::registrar().encoding::<Codec>().register();
}
