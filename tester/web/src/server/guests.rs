//! Contests' pictures and visualisers, each kept under a ticket for its sandboxed frame to load.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Mutex;

use hyper::body::Bytes;

use super::guard::{GUEST_PREFIX, new_secret};
use super::lock;
use super::reply::{Author, Reply, media_type};

/// The name of a guest's page among its files.
pub const PAGE: &str = "index.html";
/// Older guests are forgotten past this size. A view asks for new tickets each time it opens.
const MAX_BYTES: usize = 24 << 20;
/// The most that one view shows at once. These stay whatever their size.
const ALWAYS_KEPT: usize = 3;
const MAX_GUESTS: usize = 200;

/// A page and what it loads, by their paths.
pub type Files = BTreeMap<String, Bytes>;

struct Guest {
    ticket: String,
    author: Author,
    files: Files,
}

/// Newest first.
#[derive(Default)]
pub struct Guests(Mutex<VecDeque<Guest>>);

impl Guests {
    /// Keeps `files`, and returns the address of their page.
    pub fn add(&self, author: Author, files: Files) -> String {
        let ticket = new_secret();
        let address = format!("{GUEST_PREFIX}{ticket}/{PAGE}");
        let mut guests = lock(&self.0);
        guests.push_front(Guest { ticket, author, files });
        let mut total = 0;
        let fits = |guest: &&Guest| {
            total += guest.files.values().map(Bytes::len).sum::<usize>();
            total <= MAX_BYTES
        };
        let kept = guests.iter().take_while(fits).count();
        guests.truncate(kept.clamp(ALWAYS_KEPT, MAX_GUESTS));
        address
    }

    pub fn file(&self, ticket: &str, name: &str) -> Option<Reply> {
        let guests = lock(&self.0);
        let guest = guests.iter().find(|guest| guest.ticket == ticket)?;
        Some(Reply::file(guest.author, media_type(name)?, guest.files.get(name)?.clone()))
    }
}
