use std::cell::{Cell, RefCell};
use std::fmt::{self, Display};
use std::io::{self, Read};
use std::rc::Rc;

use js_sys::{Array, Date, Uint8Array};
use serde::{Deserialize, Serialize};
use vaultwright_rows::ReadError;
use web_sys::{Blob, FileReaderSync};

/// How long a job runs before the worker looks at its messages again.
const TURN_MILLISECONDS: f64 = 100.0;
/// Each read of a blob is a round trip to the browser's main process.
const READ_BYTES: f64 = (8 << 20) as f64;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Failure {
    Cancelled,
    /// The worker could not be fetched or started.
    NotLoaded,
    Crashed,
    Rows(ReadError),
    /// A sentence for the user.
    Other(String),
}

impl Failure {
    pub fn other(cause: impl Display) -> Self {
        Self::Other(cause.to_string())
    }

    /// Whether the same job may succeed another time.
    pub fn may_pass(&self) -> bool {
        matches!(self, Self::Cancelled | Self::NotLoaded | Self::Crashed)
    }
}

impl From<ReadError> for Failure {
    fn from(error: ReadError) -> Self {
        Self::Rows(error)
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cancelled => f.write_str("Cancelled."),
            Self::NotLoaded => {
                f.write_str("A part of the page could not be loaded. Check the connection.")
            }
            Self::Crashed => {
                f.write_str("The work stopped on a fault, perhaps for lack of memory.")
            }
            Self::Rows(error) => {
                let text = error.to_string();
                let (first, rest) = text.split_at_checked(1).unwrap_or(("", &text));
                write!(f, "{}{rest}.", first.to_uppercase())
            }
            Self::Other(sentence) => f.write_str(sentence),
        }
    }
}

/// What a running job has besides its own fields.
pub struct Context {
    /// Those that the page sent with the job.
    pub blobs: Vec<Blob>,
    /// Blobs that go back with the answer.
    pub(crate) output: Array,
    pub(crate) lab: Rc<RefCell<crate::lab::Held>>,
    report: Box<dyn Fn(f64)>,
    turn_start: Cell<f64>,
    is_cancelled: Cell<bool>,
}

impl Context {
    pub(crate) fn new(
        blobs: Vec<Blob>,
        lab: Rc<RefCell<crate::lab::Held>>,
        report: Box<dyn Fn(f64)>,
    ) -> Self {
        let (turn_start, is_cancelled) = (Date::now().into(), false.into());
        Self { blobs, output: Array::new(), lab, report, turn_start, is_cancelled }
    }

    pub(crate) fn cancel(&self) {
        self.is_cancelled.set(true);
    }

    /// Tells the page how far the job is, from 0 to 1, and fails if the page has cancelled it.
    pub async fn progress(&self, share: f64) -> Result<(), Failure> {
        if Date::now() - self.turn_start.get() > TURN_MILLISECONDS {
            (self.report)(share);
            gloo_timers::future::TimeoutFuture::new(0).await;
            self.turn_start.set(Date::now());
        }
        if self.is_cancelled.get() { Err(Failure::Cancelled) } else { Ok(()) }
    }

    /// Sends the pieces back with the answer, as one blob.
    pub fn give(&self, pieces: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<(), Failure> {
        let pieces: Array = pieces.into_iter().map(|it| Uint8Array::from(it.as_ref())).collect();
        let blob = Blob::new_with_u8_array_sequence(&pieces);
        self.output.push(&*blob.map_err(|_| Failure::other("The result is too large."))?);
        Ok(())
    }

    /// All of the blob at that position.
    pub fn bytes(&self, blob: usize) -> Result<Vec<u8>, Failure> {
        let mut bytes = Vec::with_capacity(self.blobs[blob].size() as usize);
        let position = Cell::new(0.0);
        BlobReader::new(&self.blobs[blob], &position)
            .read_to_end(&mut bytes)
            .map_err(Failure::other)?;
        Ok(bytes)
    }
}

pub(crate) struct BlobReader<'a> {
    blob: &'a Blob,
    /// How many bytes were given out.
    position: &'a Cell<f64>,
    unread: Uint8Array,
}

impl<'a> BlobReader<'a> {
    pub fn new(blob: &'a Blob, position: &'a Cell<f64>) -> Self {
        Self { blob, position, unread: Uint8Array::new_with_length(0) }
    }
}

impl Read for BlobReader<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let start = self.position.get();
        if self.unread.length() == 0 && start < self.blob.size() {
            let read = (self.blob.slice_with_f64_and_f64(start, start + READ_BYTES))
                .and_then(|piece| FileReaderSync::new()?.read_as_array_buffer(&piece))
                .map_err(|_| io::Error::other("the file was moved or changed; add it again"))?;
            self.unread = Uint8Array::new(&read);
        }
        let length = self.unread.length().min(buffer.len() as u32);
        self.unread.subarray(0, length).copy_to(&mut buffer[..length as usize]);
        self.unread = self.unread.subarray(length, self.unread.length());
        self.position.set(start + f64::from(length));
        Ok(length as usize)
    }
}
