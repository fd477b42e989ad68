//! What each address answers.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use anyhow::{Context, Result, ensure};
use hyper::{Method, StatusCode};
use serde::Deserialize;
use treant_core::model::Run;
use treant_core::text::count;
use treant_harness::events::{Event, Events};
use treant_harness::project::Project;

use super::cards::Cards;
use super::guard::Route;
use super::http::Request;
use super::launcher::Launcher;
use super::response::{Author, Response, media_type};
use super::run_list::RunListCache;
use super::sandboxes::Sandboxes;
use super::visualiser::Visualiser;
use super::{cases, lock, stored_run, studies};
use crate::dashboard::{
    self, Grid, MAX_GRID_RUNS, ReportView, RunLabel, RunsView, ServerStatus, SourceDiff,
};
use crate::report::report;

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

    pub fn respond(&self, request: Request) -> Response {
        let path = match &request.route {
            Route::Dashboard(path) => path.as_str(),
            Route::Sandbox { ticket, file } => {
                return self.sandboxes.file(ticket, file).unwrap_or_else(Response::not_found);
            }
        };
        let response = match (&request.method, path.strip_prefix("api/")) {
            (&Method::GET, None) => return own_file(path).unwrap_or_else(Response::not_found),
            (&Method::GET, Some("status")) => self.status(),
            (&Method::GET, Some(view)) => self.view(view, &request.query),
            (&Method::POST, Some(action)) => self.act(action, &request.body),
            _ => Ok(Response::not_found()),
        };
        response
            .unwrap_or_else(|error| Response::error(StatusCode::BAD_REQUEST, format!("{error:#}")))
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
        let view = match table.take().filter(is_current) {
            Some((_, view)) => view,
            None => runs_view(project, &self.warnings)?.into(),
        };
        *table = Some((stamp, view.clone()));
        Ok(view)
    }

    fn status(&self) -> Result<Response> {
        let project = self.project()?;
        let list = self.run_list.current(&project)?;
        Response::json(&ServerStatus {
            project: self.title.clone(),
            runs_stamp: list.stamp.to_string(),
            studies_stamp: studies::stamp(&project).to_string(),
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
        match view {
            "runs" => Response::json(&*self.table(project)?),
            "names" => Response::json(&Vec::from_iter(
                list()?.runs.iter().rev().map(|run| RunLabel::of(run)),
            )),
            "cards" => {
                Response::json(&self.cards.current(project, &list()?, query.against.as_deref())?)
            }
            "report" => Response::json(&report_view(project, &query)?),
            "source" => Response::json(&source_diff(project, &query)?),
            "grid" => Response::json(&grid(project, &runs(MAX_GRID_RUNS)?, &query)?),
            "case" => Response::json(&cases::facts(project, &runs(2)?, seed, &list()?.runs)?),
            "picture" => {
                let _alone = lock(&self.tools);
                Response::json(&cases::picture(project, &runs(2)?, seed, &self.sandboxes)?)
            }
            "input" => {
                let _alone = lock(&self.tools);
                Response::json(&cases::input(project, &runs(2)?, seed)?)
            }
            "visualiser" => Response::json(&self.visualiser(project)?.open(&self.sandboxes)?),
            "studies" => Response::json(&studies::list(project)),
            "study" => Response::json(&studies::view(project, &query.name)?),
            _ => Ok(Response::not_found()),
        }
    }

    fn act(&self, action: &str, body: &[u8]) -> Result<Response> {
        match action {
            "name" | "comment" => {
                let RunEdit { run, text } = serde_json::from_slice(body)?;
                let mut run = stored_run(&self.project()?, &run)?;
                let text = Some(text.trim()).filter(|text| !text.is_empty());
                if action == "name" { run.set_name(text)? } else { run.set_comment(text)? }
            }
            "start" => self.launcher.start(&self.project()?, &serde_json::from_slice(body)?)?,
            "stop" => self.launcher.stop(),
            "fetch-visualiser" => {
                let EmptyBody {} = serde_json::from_slice(body)?;
                self.visualiser(&self.project()?)?.fetch()?;
            }
            _ => return Ok(Response::not_found()),
        }
        Response::json(&())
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

    fn visualiser(&self, project: &Project) -> Result<Visualiser> {
        let configured = project.config.problem.as_ref().and_then(|it| it.visualiser.as_deref());
        let setting = self.visualiser.as_deref().or(configured);
        Visualiser::new(setting, &project.root, &project.store.history)
    }
}

fn own_file(path: &str) -> Option<Response> {
    let (name, text) = match path {
        "" => ("index.html", dashboard::PAGE),
        "dashboard.css" => (path, dashboard::STYLE),
        "dashboard.js" => (path, dashboard::SCRIPT),
        "chart.js" => (path, dashboard::CHARTS),
        "replay.js" => (path, cases::PLAYER),
        _ => return None,
    };
    Some(Response::file(Author::Dashboard, media_type(name)?, text))
}

fn load_runs(project: &Project, ids: &str, most: usize) -> Result<Vec<Run>> {
    let ids: Vec<&str> = ids.split(',').collect();
    ensure!(ids.len() <= most, "this view shows at most {}", count(most, "run"));
    ids.iter().map(|id| load_run(project, id)).collect()
}

/// The run, labelled by its name unless a newer run has taken that.
fn load_run(project: &Project, id: &str) -> Result<Run> {
    let stored = stored_run(project, id)?;
    let is_its = |name: &String| project.store.history.get(name).is_ok_and(|run| run.id == id);
    let label = stored.info.request.name.clone().filter(is_its).unwrap_or_else(|| id.into());
    Ok(Run { label, ..stored.load()? })
}

fn runs_view(project: &Project, warnings: &Mutex<BTreeSet<String>>) -> Result<RunsView> {
    let (measure, objective) = (project.measure().unwrap_or_default(), project.objective());
    let mut runs = project.store.overviews(objective, &[], measure.needs_entrants())?.stored;
    let all = runs.len();
    runs.retain(|(run, _)| run.info.record.problem == project.problem_name());
    let mut warnings = Vec::from_iter(std::mem::take(&mut *lock(warnings)));
    if all > runs.len() {
        let others = count(all - runs.len(), "run");
        warnings.push(format!("Not shown: {others} of other problems. `tester list` has them."));
    }
    warnings.extend(project.doubts(None, &[]).iter().map(|doubt| format!("Warning: {doubt}.")));
    let solvers = project.config.solvers.keys().cloned().collect();
    Ok(RunsView::new(&runs, (measure, objective), solvers, warnings))
}

fn report_view(project: &Project, query: &ViewQuery) -> Result<ReportView> {
    let ids = query.a.iter().chain([&query.b]);
    let mut runs: Vec<Run> = ids.map(|id| load_run(project, id)).collect::<Result<_>>()?;
    if let [baseline, candidate] = &mut runs[..]
        && let Some(own) = project.store.as_baseline(baseline, candidate)?
    {
        *baseline = own;
    }
    let is_running = runs
        .iter()
        .flat_map(|run| run.stored.clone())
        .any(|entry| project.store.history.stored(entry).is_running());
    Ok(ReportView { report: report(project, &Vec::from_iter(&runs), None)?, is_running })
}

fn source_diff(project: &Project, query: &ViewQuery) -> Result<SourceDiff> {
    let a = stored_run(project, query.a.as_deref().context("a diff needs two runs")?)?;
    let runs = [&a, &stored_run(project, &query.b)?];
    SourceDiff::new(runs, runs.map(|run| run.source(&project.store.history)))
}

fn grid(project: &Project, runs: &[Run], query: &ViewQuery) -> Result<Grid> {
    ensure!(runs.len() > 1, "a grid shows 2 to {MAX_GRID_RUNS} runs");
    let runs = Vec::from_iter(runs);
    Grid::new(&runs, &project.scale(None, &runs)?, [query.x.as_deref(), query.y.as_deref()])
}
