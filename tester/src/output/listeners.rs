//! The command's listeners to events: the terminal, and JSON lines.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;
use treant_core::analysis::progress::Progress;
use treant_core::text::figure;
use treant_harness::events::{Event, Events};

use super::document::Format;
use super::{lock, note, print, summary, warn};

const TEMPLATE: &str = "{bar:20.cyan/blue} {pos}/{len}  {eta} left  {prefix}  {wide_msg}";

/// Standard output for a listener, which cannot fail. The first error waits for [`Printer::finish`].
#[derive(Clone, Default)]
pub struct Printer(Arc<Mutex<Option<anyhow::Error>>>);

impl Printer {
    fn print(&self, text: Result<String>) {
        if let Err(error) = text.and_then(print) {
            lock(&self.0).get_or_insert(error);
        }
    }

    pub fn json_line(&self, value: &impl Serialize) {
        self.print(serde_json::to_string(value).map(|line| line + "\n").map_err(Into::into));
    }

    pub fn finish(self) -> Result<()> {
        lock(&self.0).take().map_or(Ok(()), Err)
    }
}

/// Writes notes to standard error, and draws a bar there if it is a terminal.
pub fn terminal() -> Events {
    terminal_with_summary(Printer::default(), Format::Terminal)
}

pub fn terminal_with_summary(printer: Printer, format: Format) -> Events {
    let bar = Mutex::new(ProgressBar::hidden());
    each_warning_once(move |event| {
        let mut bar = lock(&bar);
        match event {
            Event::Note { text } | Event::Build { text } => bar.suspend(|| note(text)),
            Event::Warning { text } => bar.suspend(|| warn(text)),
            Event::Started { run, planned, done, .. } => {
                // Of a run's id, the last four letters are enough.
                let title = run.rsplit('-').next().unwrap_or(run);
                *bar = new_bar(planned, done).with_prefix(title.to_string());
            }
            Event::Case { is_baseline, .. } => bar.inc((!is_baseline).into()),
            Event::Progress(progress) => {
                bar.set_length(progress.planned as u64);
                bar.set_message(message(progress));
            }
            Event::Stopped { .. } => *bar = ProgressBar::hidden(),
            Event::Finished { summary } => printer.print(summary::render(summary, format)),
            #[allow(unreachable_patterns)]
            _ => {}
        }
    })
}

pub fn json_lines(printer: Printer) -> Events {
    each_warning_once(move |event| printer.json_line(&event))
}

fn each_warning_once(listener: impl Fn(Event<'_>) + Send + Sync + 'static) -> Events {
    let said = Mutex::new(HashSet::new());
    Events::to(move |event| match event {
        Event::Warning { text } if !lock(&said).insert(text.to_string()) => {}
        event => listener(event),
    })
}

fn new_bar(planned: usize, done: usize) -> ProgressBar {
    let style =
        ProgressStyle::with_template(TEMPLATE).unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(planned as u64)
        .with_style(style)
        .with_position(done as u64)
        .with_finish(ProgressFinish::AndClear);
    bar.reset_eta();
    bar
}

fn message(progress: &Progress) -> String {
    let measure = progress.measure;
    let parts = [
        Some(format!("{} failed", progress.failed)),
        progress.comparison.as_ref().map(|comparison| comparison.text.clone()),
        progress.figure.map(|figure| format!("{} {}", measure.heading(), measure.format(figure))),
        progress.mean_score.map(|mean| format!("mean {}", figure(mean))),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join("  ")
}
