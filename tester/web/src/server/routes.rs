//! What each address answers.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use hyper::http::request::Parts;
use hyper::{Method, StatusCode};
use serde::Deserialize;
use treant_core::model::Run;
use treant_core::text::count;
use treant_harness::events::{Event, Events};
use treant_harness::project::Project;
use treant_harness::store::history::StoredRun;
use treant_harness::store::study::Study;

use super::cards::Cards;
use super::guard::Route;
use super::launcher::{LaunchStatus, Launcher};
use super::lock;
use super::response::{self, Author, Response, json, media_type, not_found};
use super::run_list::{RunListCache, hash};
use super::sandboxes::{Files, PAGE, Sandboxes};
use super::visualiser::WebVisualiser;
use crate::dashboard::diff::SourceDiff;
use crate::dashboard::grid::{Grid, MAX_GRID_RUNS};
use crate::dashboard::runs::{RunLabel, RunsView};
use crate::dashboard::study::{self, StudyView};
use crate::dashboard::{ReportView, case, load_run, stored_run};
use crate::pages::dist;

page_data! { in "dashboard/types.ts":
    /// What the page asks for several times a second.
    struct ServerStatus {
        project: String,
        /// Each stamp changes whenever what it stands for does.
        runs_stamp: String,
        studies_stamp: String,
        /// How many runs are in progress.
        running: usize,
        launch: Option<LaunchStatus>,
    }
}

/// What a view may ask about. Runs are given by their ids.
#[derive(Default, Deserialize)]
#[serde(default)]
struct ViewQuery {
    a: Option<String>,
    b: String,
    /// With commas between them.
    runs: String,
    against: Option<String>,
    seed: Option<String>,
    x: Option<String>,
    y: Option<String>,
    name: String,
}

/// A new name or comment. An empty one removes it.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RunEdit {
    run: String,
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct EmptyBody {}

#[derive(Default)]
pub struct Dashboard {
    pub launcher: Launcher,
    /// The name of the project's folder.
    title: String,
    /// The value of `--visualiser`.
    visualiser: Option<String>,
    sandboxes: Sandboxes,
    cards: Cards,
    run_list: RunListCache,
    /// The table of runs, with the stamp that it was made at.
    table: Mutex<Option<(u64, Arc<RunsView>)>>,
    /// Held while the contest's programs are built or run.
    tools: Mutex<()>,
    /// Those since the runs were last listed. The terminal would get each several times a second.
    warnings: Arc<Mutex<BTreeSet<String>>>,
}

impl Dashboard {
    pub fn new(project: &Project, visualiser: Option<String>) -> Self {
        let folder = project.root.canonicalize().unwrap_or_default();
        let title = folder.file_name().unwrap_or_default().to_string_lossy().into_owned();
        Self { title, visualiser, ..Self::default() }
    }

    pub fn respond(&self, head: &Parts, route: &Route, body: &[u8]) -> Response {
        let path = match route {
            Route::Dashboard(path) => path.as_str(),
            Route::Sandbox { ticket, file } => {
                return self.sandboxes.file(ticket, file).unwrap_or_else(not_found);
            }
        };
        let response = match (&head.method, path.strip_prefix("api/")) {
            (&Method::GET, None) => return own_file(path).unwrap_or_else(not_found),
            (&Method::GET, Some("status")) => self.status(),
            (&Method::GET, Some(view)) => self.view(view, head.uri.query().unwrap_or_default()),
            (&Method::POST, Some(action)) => self.act(action, body),
            _ => Ok(not_found()),
        };
        response.unwrap_or_else(|it| response::error(StatusCode::BAD_REQUEST, format!("{it:#}")))
    }

    /// Makes the first page while the browser starts. Any trouble is met again when it asks.
    pub fn warm_up(&self) {
        let _ = self.project().and_then(|project| self.table(&project));
    }

    /// It reads every score, so it is made again only when the history has changed.
    fn table(&self, project: &Project) -> Result<Arc<RunsView>> {
        let mut table = lock(&self.table);
        let stamp = self.run_list.current(project)?.stamp;
        // pahcer's results count among the best scores, and the stamp does not follow them.
        let is_current =
            |(known, _): &(u64, _)| *known == stamp && project.store.pahcer_objective().is_none();
        let warnings = || Vec::from_iter(std::mem::take(&mut *lock(&self.warnings)));
        let view = match table.take().filter(is_current) {
            Some((_, view)) => view,
            None => RunsView::new(project, warnings)?.into(),
        };
        *table = Some((stamp, view.clone()));
        Ok(view)
    }

    fn status(&self) -> Result<Response> {
        let project = self.project()?;
        let list = self.run_list.current(&project)?;
        let history = &project.store.history;
        let saved = |name: String| (Study::saved(history, &name), name);
        let studies = Vec::from_iter(Study::names(history).into_iter().map(saved));
        json(&ServerStatus {
            project: self.title.clone(),
            runs_stamp: list.stamp.to_string(),
            studies_stamp: hash(studies).to_string(),
            running: list.running.len(),
            launch: self.launcher.status(),
        })
    }

    fn view(&self, view: &str, query: &str) -> Result<Response> {
        let query: ViewQuery = serde_urlencoded::from_str(query)?;
        let project = &self.project()?;
        let list = || self.run_list.current(project);
        let runs = |most| load_runs(project, &query.runs, most);
        let seed = query.seed.as_deref();
        let axes = [query.x.as_deref(), query.y.as_deref()];
        match view {
            "runs" => json(&*self.table(project)?),
            "names" => {
                let label = |run: &StoredRun| RunLabel::in_history(run, &project.store.history);
                json(&Vec::from_iter(list()?.runs.iter().rev().map(label)))
            }
            "cards" => json(&self.cards.current(project, &list()?, query.against.as_deref())?),
            "report" => {
                let runs = query.a.iter().chain([&query.b]).map(|id| load_run(project, id));
                json(&ReportView::new(project, runs.collect::<Result<_>>()?)?)
            }
            "source" => {
                let a = stored_run(project, query.a.as_deref().context("a diff needs two runs")?)?;
                let b = stored_run(project, &query.b)?;
                json(&SourceDiff::new([&a, &b], &project.store.history)?)
            }
            "grid" => json(&Grid::new(project, &runs(MAX_GRID_RUNS)?, axes)?),
            "case" => json(&case::facts(project, &runs(2)?, seed, &list()?.runs)?),
            "picture" => {
                let _alone = lock(&self.tools);
                let mut view = case::picture(project, &runs(2)?, seed)?;
                // Each picture is replaced by the address at which a frame can load it.
                for picture in view.sides.iter_mut().flat_map(|side| &mut side.picture) {
                    let files = Files::from([(PAGE.into(), std::mem::take(picture).into())]);
                    *picture = self.sandboxes.add(Author::Picture, files);
                }
                json(&view)
            }
            "input" => {
                let _alone = lock(&self.tools);
                json(&case::input(project, &runs(2)?, seed)?)
            }
            "visualiser" => json(&self.visualiser(project)?.open(&self.sandboxes)?),
            "studies" => json(&study::list(project)),
            "study" => json(&StudyView::new(project, &query.name)?),
            _ => Ok(not_found()),
        }
    }

    fn act(&self, action: &str, body: &[u8]) -> Result<Response> {
        match action {
            "name" | "comment" => {
                let RunEdit { run, text } = serde_json::from_slice(body)?;
                let mut run = stored_run(&self.project()?, &run)?;
                let text = Some(text.trim()).filter(|text| !text.is_empty());
                match (action, text) {
                    ("name", Some(name)) => {
                        return json(&run.take_name(name)?.map(|renamed| renamed.to_string()));
                    }
                    ("name", None) => run.set_name(None)?,
                    _ => run.set_comment(text)?,
                }
            }
            "start" => self.launcher.start(&self.project()?, &serde_json::from_slice(body)?)?,
            "stop" => self.launcher.stop(),
            "fetch-visualiser" => {
                let EmptyBody {} = serde_json::from_slice(body)?;
                self.visualiser(&self.project()?)?.fetch()?;
            }
            _ => return Ok(not_found()),
        }
        json(&())
    }

    /// Each request reads the settings afresh, so editing them needs no restart.
    fn project(&self) -> Result<Project> {
        let warnings = self.warnings.clone();
        let listener = move |event: Event<'_>| {
            if let Event::Warning { text } = event {
                lock(&warnings).insert(format!("Warning: {text}"));
            }
        };
        Project::open(".", Events::to(listener))
    }

    fn visualiser(&self, project: &Project) -> Result<WebVisualiser> {
        let configured = project.config.problem.as_ref().and_then(|it| it.visualiser.as_deref());
        let setting = self.visualiser.as_deref().or(configured);
        WebVisualiser::new(setting, &project.root, &project.store.history)
    }
}

fn own_file(path: &str) -> Option<Response> {
    let (name, text) = match path {
        "" => ("index.html", include_str!("../../templates/dashboard.html")),
        "dashboard.css" => (path, dist!("dashboard.css")),
        "dashboard.js" => (path, dist!("dashboard.js")),
        "chart.js" => (path, dist!("chart.js")),
        "replay.js" => (path, dist!("ahc054.js")),
        _ => return None,
    };
    Some(response::file(Author::Dashboard, media_type(name)?, text))
}

fn load_runs(project: &Project, ids: &str, most: usize) -> Result<Vec<Run>> {
    let ids: Vec<&str> = ids.split(',').collect();
    ensure!(ids.len() <= most, "this view shows at most {}", count(most, "run"));
    ids.iter().map(|id| load_run(project, id)).collect()
}
