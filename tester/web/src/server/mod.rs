//! The dashboard's server.

mod cards;
mod cases;
mod guard;
mod http;
mod launcher;
mod response;
mod routes;
mod run_list;
mod sandboxes;
mod studies;
mod visualiser;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};
use treant_harness::project::Project;
use treant_harness::store::history::StoredRun;
use treant_process::interrupt;

use self::guard::Guard;
use self::routes::Dashboard;

/// Serves until the user interrupts. `announce` gets the address as soon as it can be opened.
pub fn serve(
    project: &Project,
    port: Option<u16>,
    visualiser: Option<String>,
    announce: impl FnOnce(&str) -> Result<()>,
) -> Result<()> {
    let dashboard = Arc::new(Dashboard::new(project, visualiser));
    let listener = http::listen(port)?;
    let guard = Guard::new(listener.local_addr()?.port());
    interrupt::catch();
    let early = dashboard.clone();
    std::thread::spawn(move || early.warm_up());
    announce(&guard.address())?;
    let shared = dashboard.clone();
    let served = http::serve(listener, guard, move |it| shared.respond(it), interrupt::requested);
    dashboard.launcher.finish();
    served
}

/// The stored run with this id. A request never names a file or a revision, as the command line may.
fn stored_run(project: &Project, id: &str) -> Result<StoredRun> {
    let found = project.store.history.find(id)?.filter(|run| run.id == id);
    found.with_context(|| format!("there is no stored run `{id}`"))
}

/// One request's panic must not take the dashboard down with it.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
