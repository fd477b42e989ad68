//! Each watching thread has a second one, which takes its children's calls to their observers.

mod calls;
mod filter;

use std::cell::RefCell;
use std::collections::HashSet;
use std::os::fd::AsFd;
use std::os::unix::fs::MetadataExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use self::calls::Subject;
use self::filter::Notifications;
use super::{Access, Observer, Reply};
use crate::sys::{self, Pid};

/// The first kernel that can hand a waiting call another file in one step.
const OLDEST_KERNEL: [u32; 2] = [5, 14];
/// A signal can make a waiting call fail with `EINTR`. A shell tries again after the odd one, but a
/// program that meets this many has a timer running, and cannot be watched unnoticed.
const MAX_INTERRUPTED_CALLS: u64 = 8;
/// The time that killed processes get to go.
const LINGER: Duration = Duration::from_millis(50);

thread_local! {
    static WATCH: RefCell<Option<Arc<Watch>>> = const { RefCell::new(None) };
}

struct Watch {
    notifications: Notifications,
    /// The watching thread, whose own calls are held up too.
    thread: Pid,
    children: Mutex<Vec<Entry>>,
    /// Those that its children have started.
    programs: Mutex<HashSet<PathBuf>>,
}

struct Entry {
    /// `None` while the child starts.
    group: Option<Pid>,
    observer: Arc<dyn Observer>,
    interrupted_calls: u64,
}

/// Has one child's calls shown to an observer, until it is dropped.
pub struct Watched {
    watch: Arc<Watch>,
    observer: Arc<dyn Observer>,
}

impl Watched {
    /// Call it just before the child is started, in a group of its own.
    pub fn expect(observer: &Arc<dyn Observer>) -> Option<Self> {
        let Some(watch) = WATCH.with_borrow(Clone::clone) else {
            observer.loses_sight();
            return None;
        };
        let entry = Entry { group: None, observer: observer.clone(), interrupted_calls: 0 };
        watch.children().push(entry);
        Some(Self { watch, observer: observer.clone() })
    }

    pub fn started(&mut self, group: Pid) {
        if let Some(entry) = self.watch.children().last_mut() {
            entry.group = Some(group);
        }
    }
}

impl Drop for Watched {
    fn drop(&mut self) {
        self.watch.children().retain(|entry| !Arc::ptr_eq(&entry.observer, &self.observer));
    }
}

impl Watch {
    fn children(&self) -> MutexGuard<'_, Vec<Entry>> {
        self.children.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_new(&self, program: &Path) -> bool {
        let mut programs = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        !programs.contains(program) && programs.insert(program.into())
    }

    fn serve(&self) {
        let mut last_id = None;
        while let Some(waiting) = self.notifications.next() {
            // Ids count up, so a gap is of calls that a signal took away before we got to them.
            let last = last_id.replace(waiting.id);
            let missed = last.map_or(0, |last| waiting.id.wrapping_sub(last).saturating_sub(1));
            let (reply, closes_on_exec) = match waiting.pid as Pid == self.thread {
                true => (Reply::Proceed, false),
                false => self.consider(&waiting, missed),
            };
            self.notifications.answer(waiting.id, reply, closes_on_exec);
        }
    }

    fn consider(&self, waiting: &libc::seccomp_notif, missed: u64) -> (Reply, bool) {
        // Held throughout, so that an observer hears nothing once its child has been dropped.
        let mut children = self.children();
        let group = (children.len() > 1).then(|| sys::group_of(waiting.pid as Pid));
        // One that has left its group is taken for the youngest child's, which is the solver.
        let place = children.iter().position(|entry| entry.group == group);
        let Some(place) = place.or(children.len().checked_sub(1)) else {
            return (Reply::Proceed, false);
        };
        let entry = &mut children[place];
        entry.interrupted_calls += missed;
        if entry.interrupted_calls >= MAX_INTERRUPTED_CALLS {
            super::give_up();
        }
        match calls::subject(waiting) {
            Subject::File { path, access, closes_on_exec } => {
                if access == Access::Run && self.is_new(&path) && needs_privilege(&path) {
                    super::give_up();
                }
                return (entry.observer.sees(&path, access), closes_on_exec);
            }
            Subject::Unknown => entry.observer.loses_sight(),
            Subject::Nothing => {}
        }
        (Reply::Proceed, false)
    }
}

/// Whether the kernel has all that is needed, and nothing forbids it.
pub fn works() -> bool {
    // A filter that has no listener would refuse every call, so the thread must make none.
    let installs = || Notifications::install().is_ok();
    is_kernel_at_least(OLDEST_KERNEL) && std::thread::spawn(installs).join().unwrap_or(false)
}

fn is_kernel_at_least(version: [u32; 2]) -> bool {
    static OURS: LazyLock<Vec<u32>> = LazyLock::new(|| {
        let release = std::fs::read_to_string("/proc/sys/kernel/osrelease").unwrap_or_default();
        release.split(|letter: char| !letter.is_ascii_digit()).flat_map(str::parse).collect()
    });
    OURS[..] >= version[..]
}

/// Whether a program gains rights as it starts, as `sudo` and snaps do. None does under a filter.
pub fn needs_privilege(program: &Path) -> bool {
    let is_set_id = |meta: std::fs::Metadata| meta.mode() & (libc::S_ISUID | libc::S_ISGID) != 0;
    program.ends_with("snap-confine")
        || program.starts_with("/snap/bin")
        || std::fs::metadata(program).is_ok_and(|meta| meta.is_file() && is_set_id(meta))
}

/// Has this thread's children watched from now on, if that can be done. It is not for the main
/// thread, whose other children may outlive the tester.
pub fn begin() {
    if !super::is_available() {
        return;
    }
    let (sender, receiver) = mpsc::channel::<Arc<Watch>>();
    // First, so that it does not inherit the filter.
    let listener = std::thread::Builder::new().spawn(move || receiver.recv().map(|it| it.serve()));
    if listener.is_ok()
        && let Ok(notifications) = Notifications::install()
    {
        let thread = rustix::thread::gettid().as_raw_nonzero().get();
        let watch = Arc::new(Watch {
            notifications,
            thread,
            children: Mutex::default(),
            programs: Mutex::default(),
        });
        let _ = sender.send(watch.clone());
        WATCH.set(Some(watch));
    }
}

/// The watch of a thread that is about to end.
pub struct Rest(Option<Arc<Watch>>);

pub fn end() -> Rest {
    Rest(WATCH.take())
}

impl Rest {
    /// A build may leave a compiler's server running, which could open nothing once we had gone.
    /// So it gets a process that answers for it.
    pub fn hand_over(self) {
        let Some(watch) = self.0.filter(|watch| watch.notifications.is_in_use(LINGER)) else {
            return;
        };
        let start = || {
            let mut keeper = Command::new(std::env::current_exe()?);
            keeper.arg(super::SUBCOMMAND).current_dir("/").process_group(0);
            keeper.stdin(watch.notifications.0.try_clone()?);
            keeper.stdout(Stdio::null()).stderr(Stdio::null()).spawn()
        };
        let _ = start();
    }
}

/// The keeper's whole life: it lets every call on its standard input proceed.
pub fn keep() {
    sys::rename(c"treant-keeper");
    let Ok(descriptor) = std::io::stdin().as_fd().try_clone_to_owned() else { return };
    let notifications = Notifications(descriptor);
    while let Some(waiting) = notifications.next() {
        notifications.answer(waiting.id, Reply::Proceed, false);
    }
}
