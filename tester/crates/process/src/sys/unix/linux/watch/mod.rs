//! A watching thread carries a seccomp filter, which its children inherit. A second thread takes
//! their calls to their observers.

mod calls;
mod filter;

use std::cell::RefCell;
use std::collections::HashSet;
use std::ffi::CString;
use std::fs::File;
use std::io;
use std::os::fd::{AsFd, FromRawFd, OwnedFd};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::time::Duration;

use self::calls::Operand;
use self::filter::Notifications;
use crate::Launch;
use crate::sys::system::calls::{Pid, group_of};
use crate::sys::system::{has_proc, helpers};
use crate::watch::{Access, Observer, Reply, give_up, is_available};

/// The first kernel that can hand a waiting call another file in one step.
const OLDEST_KERNEL: [u32; 2] = [5, 14];
/// A signal can make a waiting call fail with `EINTR`. A shell tries again after the odd one, but a
/// program that meets this many has a timer running, and cannot be watched unnoticed.
const MAX_INTERRUPTED_CALLS: u64 = 8;
/// The time that killed processes get to go.
const LINGER: Duration = Duration::from_millis(50);

thread_local! {
    static WATCHER: RefCell<Option<Arc<Watcher>>> = const { RefCell::new(None) };
}

struct Watcher {
    notifications: Notifications,
    /// The watching thread, whose own calls are held up too.
    thread: Pid,
    children: Mutex<Vec<WatchedChild>>,
    /// Those that its children have started.
    programs: Mutex<HashSet<PathBuf>>,
    has_keeper: AtomicBool,
}

struct WatchedChild {
    /// `None` while the child starts.
    group: Option<Pid>,
    observer: Arc<dyn Observer>,
    interrupted_calls: u64,
}

/// Has one child's calls shown to an observer, until it is dropped.
pub struct Observation {
    watcher: Arc<Watcher>,
    observer: Arc<dyn Observer>,
}

impl Observation {
    /// Call it just before the child is started, in a group of its own.
    pub fn begin(launch: &Launch) -> Option<Self> {
        let observer = launch.observer.clone()?;
        let Some(watcher) = WATCHER.with_borrow(Clone::clone) else {
            observer.loses_sight();
            return None;
        };
        let child = WatchedChild { group: None, observer: observer.clone(), interrupted_calls: 0 };
        watcher.children().push(child);
        Some(Self { watcher, observer })
    }

    /// Shows the observer the child's folder and program, and says whether it lets both be used.
    /// The child need then not be held up for them.
    pub fn announce(&self, launch: &Launch) -> bool {
        let allows = |path: &Path, access| {
            path.is_absolute()
                && matches!(self.watcher.show(&*self.observer, path, access), Reply::Proceed)
        };
        launch.folder.as_ref().is_none_or(|folder| allows(folder, Access::Look))
            && allows(&launch.program, Access::Run)
    }

    pub fn attach(&self, group: Pid) {
        if let Some(entry) = self.watcher.children().last_mut() {
            entry.group = Some(group);
        }
    }
}

impl Drop for Observation {
    fn drop(&mut self) {
        self.watcher.children().retain(|entry| !Arc::ptr_eq(&entry.observer, &self.observer));
    }
}

impl Watcher {
    fn children(&self) -> MutexGuard<'_, Vec<WatchedChild>> {
        self.children.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn is_new(&self, program: &Path) -> bool {
        let mut programs = self.programs.lock().unwrap_or_else(PoisonError::into_inner);
        !programs.contains(program) && programs.insert(program.into())
    }

    fn show(&self, observer: &dyn Observer, path: &Path, access: Access) -> Reply {
        if access == Access::Run && self.is_new(path) && needs_privilege(path) {
            give_up();
        }
        observer.sees(path, access)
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
            // A call that this thread held as the tester ended would never be answered.
            if self.has_keeper.load(Ordering::Relaxed) {
                return;
            }
        }
    }

    fn consider(&self, waiting: &libc::seccomp_notif, missed: u64) -> (Reply, bool) {
        // Held throughout, so that an observer hears nothing once its child has been dropped.
        let mut children = self.children();
        let group = (children.len() > 1).then(|| group_of(waiting.pid as Pid));
        // One that has left its group is taken for the youngest child's, which is the solver.
        let place = children.iter().position(|entry| entry.group == group);
        let Some(place) = place.or(children.len().checked_sub(1)) else {
            return (Reply::Proceed, false);
        };
        let entry = &mut children[place];
        entry.interrupted_calls += missed;
        if entry.interrupted_calls >= MAX_INTERRUPTED_CALLS {
            give_up();
        }
        match calls::operand(waiting) {
            Operand::File { path, access, closes_on_exec } => {
                return (self.show(&*entry.observer, &path, access), closes_on_exec);
            }
            Operand::Unknown => entry.observer.loses_sight(),
            Operand::Nothing => {}
        }
        (Reply::Proceed, false)
    }
}

/// Whether the kernel has all that is needed, and nothing forbids it.
pub fn works() -> bool {
    // A filter that has no listener would refuse every call, so the thread must make none.
    let installs = || Notifications::install().is_ok();
    has_proc()
        && is_kernel_at_least(OLDEST_KERNEL)
        && std::thread::spawn(installs).join().unwrap_or(false)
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
    if !is_available() {
        return;
    }
    let (sender, receiver) = mpsc::channel::<Arc<Watcher>>();
    // First, so that it does not inherit the filter.
    let listener = std::thread::Builder::new().spawn(move || receiver.recv().map(|it| it.serve()));
    if listener.is_ok()
        && let Ok(notifications) = Notifications::install()
    {
        let thread = rustix::thread::gettid().as_raw_nonzero().get();
        let watcher = Arc::new(Watcher {
            notifications,
            thread,
            children: Mutex::default(),
            programs: Mutex::default(),
            has_keeper: AtomicBool::new(false),
        });
        let _ = sender.send(watcher.clone());
        WATCHER.set(Some(watcher));
    }
}

/// Call it as a watching thread ends, and the result once that has gone.
///
/// A build may leave a compiler's server running, which could open nothing once we had gone. So it
/// gets a process that answers for it.
pub fn end() -> impl FnOnce() + Send {
    let watcher = WATCHER.take();
    let start_keeper = |watcher: Arc<Watcher>| {
        let notifications = watcher.notifications.0.try_clone()?;
        let mut keeper = helpers::command(helpers::KEEPER)?;
        let started = keeper.current_dir("/").stdin(notifications).spawn();
        started.inspect(|_| watcher.has_keeper.store(true, Ordering::Relaxed))
    };
    move || drop(watcher.filter(|it| it.notifications.is_in_use(LINGER)).map(start_keeper))
}

/// Opens a file without being held up by this thread's own filter. `None` if it has none.
pub fn open_unwatched(path: &Path, access: Access) -> Option<io::Result<File>> {
    let flags = match access {
        Access::Look => libc::O_PATH,
        Access::Read | Access::Run => libc::O_RDONLY,
        Access::Update => libc::O_RDWR,
        Access::Write => libc::O_WRONLY | libc::O_CREAT | libc::O_TRUNC,
    };
    WATCHER.with_borrow(Option::is_some).then(|| {
        let path = CString::new(path.as_os_str().as_bytes())?;
        let flags = (flags | libc::O_CLOEXEC) as usize;
        let arguments = [libc::AT_FDCWD as usize, path.as_ptr() as usize, flags, 0o666];
        // SAFETY: the pointer is to a C string, and the call returns a new descriptor.
        unsafe { descriptor(super::call(libc::SYS_openat, arguments, true)) }.map(File::from)
    })
}

/// `result` must be that of a call which has just made a descriptor, or failed to.
unsafe fn descriptor(result: libc::c_long) -> io::Result<OwnedFd> {
    match result {
        ..0 => Err(io::Error::last_os_error()),
        // SAFETY: nothing else owns it yet.
        descriptor => Ok(unsafe { OwnedFd::from_raw_fd(descriptor as i32) }),
    }
}

/// The keeper's whole life: it lets every call on its standard input proceed.
pub fn serve_leftovers() {
    super::rename(c"treant-keeper");
    let Ok(descriptor) = std::io::stdin().as_fd().try_clone_to_owned() else { return };
    let notifications = Notifications(descriptor);
    while let Some(waiting) = notifications.next() {
        notifications.answer(waiting.id, Reply::Proceed, false);
    }
}
