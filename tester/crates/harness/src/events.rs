//! What work says while it goes on. The harness prints nothing: its caller listens.

use std::fmt::{self, Display};
use std::sync::Arc;

use serde::Serialize;
use treant_core::analysis::progress::Progress;
use treant_core::analysis::summary::Summary;
use treant_core::model::CaseResult;

use crate::run::RaceReport;

/// One line of `tester run --events`. `docs/reference/events.md` gives the keys.
#[derive(Clone, Copy, Debug, Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum Event<'a> {
    Note {
        text: &'a str,
    },
    /// The same one may come many times.
    Warning {
        text: &'a str,
    },
    /// What a build has printed.
    Build {
        text: &'a str,
    },
    /// Cases begin: those of a run, or of one batch of a study.
    Started {
        run: &'a str,
        planned: usize,
        done: usize,
        baseline: Option<&'a str>,
    },
    /// A result has been stored.
    Case {
        run: &'a str,
        is_baseline: bool,
        result: &'a CaseResult,
    },
    Progress(&'a Progress),
    /// No more of the cases that were `Started` will be played.
    Stopped {
        run: &'a str,
    },
    Finished {
        summary: &'a Summary,
    },
    /// A race has ended, or was interrupted.
    Raced {
        race: &'a RaceReport,
    },
}

type Listener = dyn Fn(Event<'_>) + Send + Sync;

/// Where events go. By default, nowhere.
#[derive(Clone, Default)]
pub struct Events(Option<Arc<Listener>>);

impl Events {
    pub fn to(listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(listener)))
    }

    pub fn emit(&self, event: Event<'_>) {
        self.0.iter().for_each(|listener| listener(event));
    }

    pub fn note(&self, text: impl Display) {
        self.emit(Event::Note { text: &text.to_string() });
    }

    pub fn warn(&self, text: impl Display) {
        self.emit(Event::Warning { text: &text.to_string() });
    }

    pub fn build_output(&self, text: &str) {
        self.emit(Event::Build { text });
    }

    /// Tells of something stored that cannot be read.
    pub fn passed_over(&self, error: anyhow::Error) {
        self.warn(format_args!("passing over {error:#}"));
    }
}

impl fmt::Debug for Events {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Events")
    }
}
