//! The page's web worker. A job is a struct that implements [`Job`] and is listed in `dispatch`.
//! The page links only the jobs' types, so what they use adds nothing to its size.

pub mod change;
mod context;
pub mod export;
pub mod import;
pub mod lab;
pub mod rehearsal;
mod wire;

use serde::Serialize;
use serde::de::DeserializeOwned;

pub use context::{Context, Failure};
pub use wire::{Reply, Request, decode, encode, serve};

pub trait Job: Serialize + DeserializeOwned {
    type Answer: Serialize + DeserializeOwned;

    /// Runs in the worker. A long job calls [`Context::progress`] often.
    fn run(self, context: &Context) -> impl Future<Output = Result<Self::Answer, Failure>>;

    fn kind() -> &'static str {
        std::any::type_name::<Self>()
    }
}

/// Runs the job of that kind. Both the job and its outcome are JSON.
async fn dispatch(kind: &str, job: &str, context: &Context) -> Result<String, Failure> {
    macro_rules! jobs {
        ($($job:ty,)*) => {$(
            if kind == <$job>::kind() {
                let job: $job = serde_json::from_str(job).map_err(Failure::other)?;
                return serde_json::to_string(&job.run(context).await?).map_err(Failure::other);
            }
        )*};
    }
    jobs! {
        change::Versions,
        change::Migrate,
        change::Document,
        export::Export,
        import::Read,
        lab::Peek,
        lab::Open,
        lab::Forget,
        lab::Lines,
        lab::Steps,
        lab::Explain,
        lab::Check,
        lab::Compare,
        lab::Export,
        rehearsal::Rehearse,
        rehearsal::Stop,
        rehearsal::Look,
        rehearsal::Draft,
    }
    Err(Failure::other("The page was updated; reload it."))
}
