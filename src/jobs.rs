//! Asks the worker to do jobs. It is fetched and started when the first one comes, and
//! again after it has failed.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use futures::channel::oneshot;
use gloo::events::EventListener;
use leptos::prelude::*;
use vaultwright_worker::{Failure, Job, Reply, Request, decode, encode};
use wasm_bindgen::JsCast;
use web_sys::{Blob, Worker};

/// How far a job is, from 0 to 1; `None` unless it takes a while.
pub type Progress = RwSignal<Option<f64>>;

struct Waiting {
    progress: Option<Progress>,
    done: oneshot::Sender<Result<(String, Vec<Blob>), Failure>>,
}

struct Connection {
    worker: Worker,
    /// What waits for the worker to load; `None` once it has.
    unsent: Option<Vec<Request>>,
    _listeners: [EventListener; 2],
}

thread_local! {
    static CONNECTION: RefCell<Option<Connection>> = const { RefCell::new(None) };
    static WAITING: RefCell<HashMap<u32, Waiting>> = RefCell::default();
    static LAST_ID: Cell<u32> = const { Cell::new(0) };
    static CRASHES: ArcTrigger = ArcTrigger::new();
}

/// Notifies when the worker has crashed, and lost what it held.
pub fn track_crashes() {
    CRASHES.with(Track::track);
}

fn connect() -> Option<Connection> {
    let worker = crate::host::start_worker().ok()?;
    let listeners = [
        EventListener::new(&worker, "message", |event| receive(decode(event.unchecked_ref()))),
        EventListener::new(&worker, "error", |_| give_up()),
    ];
    Some(Connection { worker, unsent: Some(Vec::new()), _listeners: listeners })
}

fn send(request: Request) {
    let is_sent = CONNECTION.with_borrow_mut(|connection| {
        *connection = connection.take().or_else(connect);
        match connection {
            Some(Connection { unsent: Some(unsent), .. }) => {
                unsent.push(request);
                true
            }
            Some(Connection { worker, .. }) => worker.post_message(&encode(&request)).is_ok(),
            None => false,
        }
    });
    if !is_sent {
        give_up();
    }
}

/// Ends the worker, and fails every job that waits for it.
fn give_up() {
    let connection = CONNECTION.take().inspect(|it| it.worker.terminate());
    let had_loaded = connection.is_some_and(|it| it.unsent.is_none());
    let failure = if had_loaded { Failure::Crashed } else { Failure::NotLoaded };
    WAITING.take().into_values().for_each(|waiting| _ = waiting.done.send(Err(failure.clone())));
    if had_loaded {
        CRASHES.with(Notify::notify);
    }
}

fn receive(reply: Reply) {
    match reply {
        Reply::Ready => {
            let unsent = CONNECTION.with_borrow_mut(|it| it.as_mut()?.unsent.take());
            unsent.into_iter().flatten().for_each(send);
        }
        Reply::Progress(id, share) => {
            let progress = WAITING.with_borrow(|waiting| waiting.get(&id)?.progress);
            progress.inspect(|progress| _ = progress.try_set(Some(share)));
        }
        Reply::Done { id, outcome, blobs } => {
            if let Some(waiting) = WAITING.with_borrow_mut(|waiting| waiting.remove(&id)) {
                let blobs = blobs.iter().map(JsCast::unchecked_into).collect();
                _ = waiting.done.send(outcome.map(|answer| (answer, blobs)));
            }
        }
    }
}

/// Cancels its job if that is still running when it is dropped.
struct Ticket(u32, Option<Progress>);

impl Drop for Ticket {
    fn drop(&mut self) {
        self.1.inspect(|progress| _ = progress.try_set(None));
        if WAITING.with_borrow_mut(|waiting| waiting.remove(&self.0)).is_some() {
            send(Request::Cancel(self.0));
        }
    }
}

async fn exchange(
    kind: &str,
    job: String,
    blobs: &[Blob],
    progress: Option<Progress>,
) -> Result<(String, Vec<Blob>), Failure> {
    let (id, (done, outcome)) = (LAST_ID.get() + 1, oneshot::channel());
    LAST_ID.set(id);
    WAITING.with_borrow_mut(|waiting| waiting.insert(id, Waiting { progress, done }));
    let _ticket = Ticket(id, progress);
    send(Request::Start { id, kind: kind.into(), job, blobs: blobs.iter().collect() });
    outcome.await.unwrap_or(Err(Failure::Cancelled))
}

/// The job's answer and the blobs that came with it. Dropping the future cancels the job.
pub async fn ask_with<J: Job>(
    job: J,
    blobs: Vec<Blob>,
    progress: Option<Progress>,
) -> Result<(J::Answer, Vec<Blob>), Failure> {
    let job = serde_json::to_string(&job).map_err(Failure::other)?;
    let (answer, blobs) = exchange(J::kind(), job, &blobs, progress).await?;
    Ok((serde_json::from_str(&answer).map_err(Failure::other)?, blobs))
}

pub async fn ask<J: Job>(job: J, blobs: Vec<Blob>) -> Result<J::Answer, Failure> {
    Ok(ask_with(job, blobs, None).await?.0)
}

/// The outcome of the latest of a series of jobs. A new one cancels the one before.
pub struct Latest<T> {
    /// Stays until the next outcome replaces it.
    pub outcome: RwSignal<Option<Result<T, Failure>>>,
    pub progress: Progress,
    pub is_running: RwSignal<bool>,
    /// Those that came with the outcome.
    pub blobs: StoredValue<Vec<Blob>, LocalStorage>,
    running: StoredValue<Option<futures::future::AbortHandle>>,
}

impl<T> Clone for Latest<T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Latest<T> {}

impl<T: Clone + Send + Sync + 'static> Latest<T> {
    pub fn new() -> Self {
        let latest = Self {
            outcome: RwSignal::new(None),
            progress: RwSignal::new(None),
            is_running: RwSignal::new(false),
            blobs: StoredValue::new_local(Vec::new()),
            running: StoredValue::new(None),
        };
        on_cleanup(move || latest.abort());
        latest
    }

    fn abort(self) {
        self.running.try_update_value(Option::take).flatten().inspect(|running| running.abort());
    }

    pub fn start(self, job: impl Job<Answer = T> + 'static, blobs: Vec<Blob>) {
        self.abort();
        self.is_running.set(true);
        let (asking, handle) =
            futures::future::abortable(ask_with(job, blobs, Some(self.progress)));
        self.running.set_value(Some(handle));
        leptos::task::spawn_local(async move {
            if let Ok(outcome) = asking.await {
                self.is_running.try_set(false);
                self.outcome.try_set(Some(outcome.map(|(answer, blobs)| {
                    self.blobs.try_set_value(blobs);
                    answer
                })));
            }
        });
    }

    /// Stops the job, and puts this in place of its outcome.
    pub fn stop(self, outcome: Option<Result<T, Failure>>) {
        self.abort();
        self.is_running.set(false);
        self.outcome.set(outcome);
    }

    pub fn answer(self) -> Option<T> {
        self.outcome.get()?.ok()
    }
}
