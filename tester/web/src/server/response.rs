//! Responses, with the headers that tell a browser how far to trust them.

use anyhow::Result;
use http_body_util::Full;
use hyper::StatusCode;
use hyper::body::Bytes;
use hyper::header::HeaderValue;
use serde::Serialize;

const OWN_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self' 'unsafe-inline'; \
    img-src data:; connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; \
    frame-ancestors 'none'";
/// `sandbox` takes the page's origin away even if it is opened outside its frame.
const PICTURE_POLICY: &str = "sandbox allow-scripts; default-src 'unsafe-inline' data: blob:; \
    form-action 'none'";
/// A saved copy may still name libraries on the web, so it may load those.
const VISUALISER_POLICY: &str = "sandbox allow-scripts allow-downloads; \
    default-src 'self' data: blob:; script-src 'self' 'unsafe-inline' 'unsafe-eval' blob: https:; \
    style-src 'self' 'unsafe-inline' https:; form-action 'none'";

/// Who wrote a response's content.
#[derive(Clone, Copy, PartialEq)]
pub enum Author {
    Dashboard,
    Picture,
    Visualiser,
}

pub type Response = hyper::Response<Full<Bytes>>;

pub fn file(author: Author, media_type: &'static str, body: impl Into<Bytes>) -> Response {
    let policy = match author {
        Author::Dashboard => OWN_POLICY,
        Author::Picture => PICTURE_POLICY,
        Author::Visualiser => VISUALISER_POLICY,
    };
    // To a sandboxed page, its own script and WebAssembly are another origin's.
    let sharing = match author {
        Author::Visualiser => ("access-control-allow-origin", "null"),
        _ => ("cross-origin-resource-policy", "same-origin"),
    };
    let headers = [
        ("content-type", media_type),
        ("content-security-policy", policy),
        sharing,
        ("cache-control", "no-store"),
        ("referrer-policy", "no-referrer"),
        ("x-content-type-options", "nosniff"),
    ];
    let mut response = Response::new(Full::new(body.into()));
    for (name, value) in headers {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

pub fn json(value: &impl Serialize) -> Result<Response> {
    Ok(file(Author::Dashboard, "application/json", serde_json::to_vec(value)?))
}

pub fn error(status: StatusCode, text: impl Into<String>) -> Response {
    let mut response = file(Author::Dashboard, "text/plain; charset=utf-8", text.into());
    *response.status_mut() = status;
    response
}

pub fn not_found() -> Response {
    error(StatusCode::NOT_FOUND, "There is nothing at this address.")
}

/// The media type of a file that a web page may load, by its name.
pub fn media_type(name: &str) -> Option<&'static str> {
    Some(match name.rsplit_once('.')?.1.to_ascii_lowercase().as_str() {
        "html" | "htm" => "text/html; charset=utf-8",
        "js" | "mjs" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "wasm" => "application/wasm",
        "png" => "image/png",
        "gif" => "image/gif",
        "jpg" | "jpeg" => "image/jpeg",
        "svg" => "image/svg+xml",
        "woff2" => "font/woff2",
        _ => return None,
    })
}
