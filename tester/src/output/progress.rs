//! What a run shows while it goes on: a bar, and with `--cases` a line for each case.

use std::collections::HashMap;

use anyhow::Result;
use console::{Term, measure_text_width as width_of, style};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use treant_core::analysis::Scale;
use treant_core::analysis::progress::Progress;
use treant_core::model::{CaseResult, Score};
use treant_core::text::{figure, grouped, printable};
use treant_harness::events::Events;
use treant_harness::project::Project;
use treant_harness::store::history::{History, StoredRun};

use super::width;

/// The most that a run's name takes of a line.
const TITLE_WIDTH: usize = 18;
/// From this width on, the bar is longer.
const ROOMY: usize = 100;
/// A narrower terminal has no room for the mean beside each case.
const CASE_LINE_WIDTH: usize = 78;

#[derive(Default)]
pub struct Screen {
    bar: Option<ProgressBar>,
    history: Option<History>,
    cases: Option<CaseLines>,
}

impl Screen {
    pub fn of(project: &Project, shows_cases: bool) -> Result<Self> {
        // It is used within a listener, which must not be called again from there.
        let mut history = project.store.history.clone();
        history.events = Events::default();
        let cases = shows_cases.then(|| project.scale(None, &[])).transpose()?.map(CaseLines::new);
        Ok(Self { bar: None, history: Some(history), cases })
    }

    /// Lets `write` use the terminal without the bar in its way.
    pub fn suspend(&self, write: impl FnOnce()) {
        match &self.bar {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    /// `run` is a run's id, or the title of a race or of a study's batch.
    pub fn start(&mut self, run: &str, planned: usize, done: usize) {
        let stored = stored_run(self.history.as_ref(), run);
        let title = printable(&stored.as_ref().map_or(run.into(), |stored| stored.called()));
        let length = bar_length(width::of(&Term::stderr()));
        let template = format!(
            "{{prefix}} {{bar:{length}.cyan/blue}} {{human_pos}}/{{human_len}}  {{eta}} left  {{wide_msg}}"
        );
        let style = ProgressStyle::with_template(&template);
        let bar = ProgressBar::new(planned as u64)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
            .with_prefix(width::cut(&title, TITLE_WIDTH))
            .with_position(done as u64)
            .with_finish(ProgressFinish::AndClear);
        bar.reset_eta();
        self.bar = Some(bar);
        if let Some(cases) = &mut self.cases {
            cases.start(stored.as_ref(), done);
        }
    }

    /// Counts a case, and returns its line if those are wanted.
    pub fn case(&mut self, run: &str, result: &CaseResult) -> Option<String> {
        self.bar.iter().for_each(|bar| bar.inc(1));
        let cases = self.cases.as_mut()?;
        if !cases.runs.contains_key(run) {
            cases.runs.insert(run.into(), stored_run(self.history.as_ref(), run)?);
        }
        Some(cases.line(run, result))
    }

    pub fn update(&self, progress: &Progress) {
        let Some(bar) = self.bar.as_ref().filter(|bar| !bar.is_hidden()) else { return };
        bar.set_length(progress.planned as u64);
        let width = width::of(&Term::stderr());
        let counts = 2 * grouped(progress.planned).len() + 1;
        let used = width_of(&bar.prefix()) + bar_length(width) + counts + "    59m left  ".len();
        bar.set_message(message(progress, width.saturating_sub(used)));
    }

    /// Returns whether it has shown any case.
    pub fn stop(&mut self) -> bool {
        self.bar = None;
        self.cases.as_ref().is_some_and(|cases| cases.has_heading)
    }
}

fn bar_length(width: usize) -> usize {
    if width < ROOMY { 10 } else { 20 }
}

fn stored_run(history: Option<&History>, id: &str) -> Option<StoredRun> {
    history?.find(id).ok()?.filter(|stored| stored.id == id)
}

/// As many of its parts as fit, the weightiest first.
fn message(progress: &Progress, room: usize) -> String {
    let measure = progress.measure;
    let mean = progress.mean_score.filter(|_| !measure.is_score() || progress.figure.is_none());
    let parts = [
        (progress.failed > 0).then(|| format!("{} failed", grouped(progress.failed))),
        progress.standing.clone(),
        progress.comparison.as_ref().map(|comparison| comparison.text.clone()),
        progress.figure.map(|figure| format!("{} {}", measure.heading(), measure.format(figure))),
        mean.map(|mean| format!("mean {}", grouped(figure(mean)))),
    ];
    let mut text = String::new();
    for (place, part) in parts.into_iter().flatten().enumerate() {
        if place < 2 || width_of(&text) + width_of(&part) <= room {
            text += &format!("{part}  ");
        }
    }
    width::cut(text.trim_end(), room)
}

struct CaseLines {
    /// It knows the runs before this one.
    scale: Scale,
    runs: HashMap<String, StoredRun>,
    is_race: bool,
    has_heading: bool,
    done: usize,
    accepted: Vec<f64>,
}

impl CaseLines {
    fn new(scale: Scale) -> Self {
        let runs = HashMap::new();
        Self { scale, runs, is_race: false, has_heading: false, done: 0, accepted: Vec::new() }
    }

    fn start(&mut self, run: Option<&StoredRun>, done: usize) {
        let earlier = run.filter(|_| done > 0).and_then(|run| run.results().ok());
        let scores = earlier.iter().flatten().filter_map(CaseResult::accepted_score);
        self.accepted = scores.map(Score::value).collect();
        self.is_race = run.is_none();
        self.has_heading = false;
        self.done = done;
    }

    fn line(&mut self, run: &str, result: &CaseResult) -> String {
        let request = &self.runs[run].info.request;
        self.done += 1;
        self.accepted.extend(result.accepted_score().map(Score::value));
        let time_limit = Some(request.timing.real_seconds(request.time_limit));
        let result = CaseResult { time_limit, ..result.clone() };
        let best = self.scale.bests().best(&result).zip(result.accepted_score());
        let share = best.map(|(best, own)| self.scale.objective().share(own.value(), best.value()));
        let last = match &request.entry {
            Some(entry) => {
                let label = width::cut(&printable(&entry.label), TITLE_WIDTH);
                if entry.repeats > 1 { format!("{label}, try {}", entry.repeat + 1) } else { label }
            }
            None if self.accepted.is_empty() => "-".into(),
            None => grouped(figure(self.accepted.iter().sum::<f64>() / self.accepted.len() as f64)),
        };
        let line = self.laid_out([
            &grouped(self.done),
            &result.seed.to_string(),
            &result.accepted_score().map_or(result.verdict.to_string(), grouped),
            &share.map_or("-".into(), |share| format!("{:.2}%", share * 100.0)),
            &result.time_ms.map_or("-".into(), |time| grouped(time.round())),
            &last,
        ]);
        let line = if result.is_accepted() { line } else { style(line).yellow().to_string() };
        if std::mem::replace(&mut self.has_heading, true) {
            return line;
        }
        let last = if self.is_race { "entrant" } else { "mean so far" };
        self.laid_out(["done", "seed", "score", "of best", "ms", last]) + "\n" + &line
    }

    fn laid_out(&self, [done, seed, score, share, time, last]: [&str; 6]) -> String {
        let line = format!("{done:>6}  {seed:>6}  {score:>15}  {share:>8}  {time:>6}");
        match self.is_race {
            true => format!("{line}  {last}"),
            false if width::of(&Term::stdout()) < CASE_LINE_WIDTH => line,
            false => format!("{line}  {last:>17}"),
        }
    }
}
