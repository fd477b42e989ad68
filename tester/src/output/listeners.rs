//! The command's listeners to events: the terminal, and JSON lines.

use std::collections::HashSet;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde::Serialize;
use treant_harness::events::{Event, Events};
use treant_harness::project::Project;

use super::document::Format;
use super::progress::Screen;
use super::{json, lock, note, note_verbatim, print, summary, warn};

/// Standard output for a listener, which cannot fail. The first error waits for [`Printer::finish`].
#[derive(Clone, Default)]
pub struct Printer {
    error: Arc<Mutex<Option<anyhow::Error>>>,
    screen: Arc<Mutex<Screen>>,
}

impl Printer {
    /// Lets it call the project's runs by their names, and print a line for each case.
    pub fn follow(&self, project: &Project, shows_cases: bool) -> Result<()> {
        let screen = Screen::of(project, shows_cases)?;
        *lock(&self.screen) = screen;
        Ok(())
    }

    fn print(&self, text: Result<String>) {
        if let Err(error) = text.and_then(print) {
            lock(&self.error).get_or_insert(error);
        }
    }

    pub fn json_line(&self, value: &impl Serialize) {
        self.print(serde_json::to_string(value).map(|line| line + "\n").map_err(Into::into));
    }

    pub fn finish(self) -> Result<()> {
        lock(&self.error).take().map_or(Ok(()), Err)
    }
}

/// Writes notes to standard error, and draws a bar there if it is a terminal.
pub fn terminal() -> Events {
    terminal_with_summary(Printer::default(), Format::Terminal)
}

pub fn terminal_with_summary(printer: Printer, format: Format) -> Events {
    each_warning_once(move |event| {
        let mut screen = lock(&printer.screen);
        match event {
            Event::Note { text } => screen.suspend(|| note(text)),
            Event::Build { text } => screen.suspend(|| note_verbatim(text)),
            Event::Warning { text } => screen.suspend(|| warn(text)),
            Event::Started { run, planned, done, .. } => screen.start(run, planned, done),
            Event::Case { is_baseline: true, .. } => {}
            Event::Case { run, result, .. } => match screen.case(run, result) {
                Some(line) if json::is_wanted() => {
                    screen.suspend(|| note_verbatim(console::strip_ansi_codes(&line)))
                }
                Some(line) => screen.suspend(|| printer.print(Ok(line + "\n"))),
                None => {}
            },
            Event::Progress(progress) => screen.update(progress),
            Event::Stopped { .. } => {
                if screen.stop() && !json::is_wanted() {
                    printer.print(Ok("\n".into()));
                }
            }
            Event::Finished { summary } => printer.print(summary::render(summary, format)),
            Event::Raced { race } => printer.print(super::race::render(race, format)),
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
