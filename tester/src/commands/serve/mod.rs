//! `tester serve`

mod cases;
mod guard;
mod guests;
mod http;
mod launcher;
mod live;
mod reply;
mod routes;
mod studies;
mod visualiser;
mod watch;

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context, Result};

use self::guard::Guard;
use self::routes::Dashboard;
use super::Exit;
use super::project::Project;
use crate::model::StoredRun;
use crate::output::{note, print, warn};
use crate::process::interrupt;

/// Open a live dashboard of runs, cases and studies in the browser
#[derive(clap::Args)]
#[command(after_help = "Examples:
  tester serve
  tester serve --port 9000 --no-open

The first line of standard output is the address to open. It holds a secret, \
so keep it to yourself.")]
pub struct Args {
    /// The port on 127.0.0.1; 0 is any free one [default: 8054, or any free one]
    #[arg(long, value_name = "N")]
    port: Option<u16>,
    /// Only print the address; do not open a browser
    #[arg(long)]
    no_open: bool,
    /// The contest's web visualiser, or a saved copy of it [default: the one in tester.toml]
    #[arg(long, alias = "visualizer", value_name = "ADDRESS|FILE")]
    visualiser: Option<String>,
}

pub fn run(args: Args) -> Result<Exit> {
    let dashboard = Arc::new(Dashboard::new(&Project::open()?, args.visualiser));
    let listener = http::listen(args.port)?;
    let guard = Guard::new(listener.local_addr()?.port());
    interrupt::catch();
    let early = dashboard.clone();
    std::thread::spawn(move || early.warm_up());
    let address = guard.address();
    print(format!("{address}\n"))?;
    note("The dashboard is at that address. Ctrl-C stops it.");
    if !args.no_open
        && let Err(error) = open::that_detached(&address)
    {
        warn(format_args!("cannot start a browser ({error}); open the address yourself"));
    }
    let shared = dashboard.clone();
    let served = http::serve(listener, guard, move |it| shared.answer(it), interrupt::requested);
    dashboard.launcher.finish();
    served.map(|()| Exit::Interrupted)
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
