//! For systems on which nothing is watched.

use std::fs::File;
use std::io;
use std::path::Path;

use crate::Launch;
use crate::watch::Access;

pub struct Observation;

impl Observation {
    pub fn begin(launch: &Launch) -> Option<Self> {
        launch.observer.as_ref()?.loses_sight();
        None
    }

    pub fn announce(&self, _: &Launch) -> bool {
        false
    }

    pub fn attach<Id>(&self, _: Id) {}
}

pub fn works() -> bool {
    false
}

pub fn needs_privilege(_: &Path) -> bool {
    false
}

pub fn begin() {}

pub fn end() -> impl FnOnce() + Send {
    || ()
}

pub fn open_unwatched(_: &Path, _: Access) -> Option<io::Result<File>> {
    None
}

pub fn serve_leftovers() {}
