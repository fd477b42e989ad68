//! Who may ask for what.
//!
//! The secret is the first part of every path, and not a cookie: browsers send a cookie to every
//! port of a host. A contest's page can read its own address, so it is served under a ticket of its
//! own, which opens nothing else.

use hyper::Method;
use hyper::header::{CONTENT_TYPE, HOST, ORIGIN};
use hyper::http::request::Parts;
use percent_encoding::percent_decode_str;
use subtle::ConstantTimeEq;

/// What the paths of contests' pages start with.
pub const SANDBOX_PREFIX: &str = "/sandbox/";

/// What an admitted request is for.
pub enum Route {
    /// The dashboard's own page or data, by the path after the secret.
    Dashboard(String),
    /// A file of a contest's page. The ticket has yet to be looked up.
    Sandbox { ticket: String, file: String },
}

/// 128 random bits in hex. `rand`'s default generator is a cryptographic one.
pub fn new_secret() -> String {
    format!("{:032x}", rand::random::<u128>())
}

pub struct Guard {
    port: u16,
    secret: String,
}

impl Guard {
    pub fn new(port: u16) -> Self {
        Self { port, secret: new_secret() }
    }

    /// The address to open.
    pub fn address(&self) -> String {
        format!("http://127.0.0.1:{}/{}/", self.port, self.secret)
    }

    pub fn admit(&self, head: &Parts) -> Option<Route> {
        let header = |name: &str| head.headers.get(name).map(|value| value.as_bytes());
        let host = head.headers.get(HOST)?.to_str().ok()?;
        let is_single = |name| head.headers.get_all(name).iter().count() <= 1;
        if !self.is_own(host) || head.uri.host().is_some() || !is_single(HOST) || !is_single(ORIGIN)
        {
            return None;
        }
        let origin = header(ORIGIN.as_str());
        let has_own_origin = origin.is_none_or(|it| it == format!("http://{host}").as_bytes());

        if let Some(rest) = head.uri.path().strip_prefix(SANDBOX_PREFIX) {
            let (ticket, file) = rest.split_once('/')?;
            let file = percent_decode_str(file).decode_utf8().ok()?.into_owned();
            // A sandboxed page has no origin, and says so when it loads a module.
            let is_allowed = has_own_origin || origin == Some(b"null");
            let route = Route::Sandbox { ticket: ticket.into(), file };
            return (is_allowed && head.method == Method::GET).then_some(route);
        }

        let (secret, path) = head.uri.path().strip_prefix('/')?.split_once('/')?;
        let has_secret = bool::from(secret.as_bytes().ct_eq(self.secret.as_bytes()));
        // Another site may link to the page, as a notebook or an editor does, but load nothing.
        let is_link = path.is_empty() && header("sec-fetch-dest") == Some(b"document");
        let is_own_request =
            matches!(header("sec-fetch-site"), None | Some(b"same-origin" | b"none"));
        // No form can send JSON, and no other site's script can without asking first.
        let is_json =
            header(CONTENT_TYPE.as_str()).is_some_and(|it| it.starts_with(b"application/json"));
        let is_allowed = has_own_origin
            && (is_own_request || is_link)
            && (head.method == Method::GET || is_json);
        (has_secret && is_allowed).then(|| Route::Dashboard(path.into()))
    }

    /// Any other name may be a site that has pointed its DNS at this machine.
    fn is_own(&self, host: &str) -> bool {
        let (name, port) = host.split_once(':').unwrap_or((host, "80"));
        matches!(name, "127.0.0.1" | "localhost") && port == self.port.to_string()
    }
}
