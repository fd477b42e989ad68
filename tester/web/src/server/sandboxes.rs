//! Contests' pictures and visualisers, each kept under a ticket for its sandboxed frame to load.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use hyper::body::Bytes;

use super::guard::{SANDBOX_PREFIX, new_secret};
use super::lock;
use super::response::{self, Author, Response, media_type};

/// The name of a sandbox's page among its files.
pub const PAGE: &str = "index.html";
/// Older sandboxes are forgotten past this size. A view asks for new tickets each time it opens.
const MAX_BYTES: usize = 24 << 20;
/// The most that one view shows at once. These stay whatever their size.
const ALWAYS_KEPT: usize = 3;
const MAX_SANDBOXES: usize = 200;

/// A page and what it loads, by their paths.
pub type Files = BTreeMap<String, Bytes>;

struct Sandbox {
    ticket: String,
    author: Author,
    files: Files,
}

/// Newest first.
#[derive(Default)]
pub struct Sandboxes(Mutex<VecDeque<Sandbox>>);

impl Sandboxes {
    /// Keeps `files`, and returns the address of their page.
    pub fn add(&self, author: Author, files: Files) -> String {
        let ticket = new_secret();
        let address = format!("{SANDBOX_PREFIX}{ticket}/{PAGE}");
        let mut sandboxes = lock(&self.0);
        sandboxes.push_front(Sandbox { ticket, author, files });
        let mut total = 0;
        let fits = |sandbox: &&Sandbox| {
            total += sandbox.files.values().map(Bytes::len).sum::<usize>();
            total <= MAX_BYTES
        };
        let kept = sandboxes.iter().take_while(fits).count();
        sandboxes.truncate(kept.clamp(ALWAYS_KEPT, MAX_SANDBOXES));
        address
    }

    pub fn file(&self, ticket: &str, name: &str) -> Option<Response> {
        let sandboxes = lock(&self.0);
        let sandbox = sandboxes.iter().find(|sandbox| sandbox.ticket == ticket)?;
        Some(response::file(sandbox.author, media_type(name)?, sandbox.files.get(name)?.clone()))
    }
}
