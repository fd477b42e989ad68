//! Listening on loopback, and handing each admitted request to the dashboard, which may block.

use std::convert::Infallible;
use std::io::ErrorKind;
use std::net::{Ipv4Addr, TcpListener};
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use http_body_util::{BodyExt, Limited};
use hyper::StatusCode;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::task::spawn_blocking;
use treant_process::interrupt;

use super::guard::Guard;
use super::response::{Response, error};
use super::routes::Dashboard;

/// The port to try first, so that a forwarded port stays right from day to day.
const USUAL_PORT: u16 = 8054;
const MAX_BODY_BYTES: usize = 64 << 10;
/// As many as a browser opens connections. The limit also bounds the memory in use.
const HANDLERS: usize = 6;
const STOP_CHECK: Duration = Duration::from_millis(100);

/// Listens on `port`, or with none on the usual port or any free one.
pub fn listen(port: Option<u16>) -> Result<TcpListener> {
    let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
    let wanted = port.unwrap_or(USUAL_PORT);
    match bind(wanted) {
        Err(error) if error.kind() == ErrorKind::AddrInUse && port.is_none() => bind(0),
        listener => listener,
    }
    .with_context(|| format!("cannot listen on port {wanted}"))
}

/// Answers requests until the user interrupts.
pub fn serve(listener: TcpListener, guard: Guard, dashboard: &Arc<Dashboard>) -> Result<()> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    let runtime = builder.enable_all().max_blocking_threads(HANDLERS).build()?;
    let guard = Arc::new(guard);
    listener.set_nonblocking(true)?;
    let served = runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?;
        while !interrupt::requested() {
            let stream = match tokio::time::timeout(STOP_CHECK, listener.accept()).await {
                Ok(Ok((stream, _))) => stream,
                // Out of file descriptors, most likely. That passes as connections close.
                Ok(Err(_)) => {
                    tokio::time::sleep(STOP_CHECK).await;
                    continue;
                }
                Err(_) => continue,
            };
            let (guard, dashboard) = (guard.clone(), dashboard.clone());
            let service =
                service_fn(move |request| respond(request, guard.clone(), dashboard.clone()));
            let mut connection = http1::Builder::new();
            // With a timer, hyper drops a client that never finishes its headers.
            connection.timer(TokioTimer::new());
            tokio::spawn(connection.serve_connection(TokioIo::new(stream), service));
        }
        Ok(())
    });
    runtime.shutdown_timeout(Duration::from_secs(2));
    served
}

async fn respond(
    request: hyper::Request<Incoming>,
    guard: Arc<Guard>,
    dashboard: Arc<Dashboard>,
) -> Result<Response, Infallible> {
    let (head, body) = request.into_parts();
    let Some(route) = guard.admit(&head) else {
        let text = "Open the address that `tester serve` printed.";
        return Ok(error(StatusCode::FORBIDDEN, text));
    };
    let Ok(body) = Limited::new(body, MAX_BODY_BYTES).collect().await else {
        let text = format!("a request may hold at most {} KiB", MAX_BODY_BYTES >> 10);
        return Ok(error(StatusCode::PAYLOAD_TOO_LARGE, text));
    };
    let response = spawn_blocking(move || dashboard.respond(&head, &route, &body.to_bytes())).await;
    Ok(response.unwrap_or_else(|panic| error(StatusCode::INTERNAL_SERVER_ERROR, panic.to_string())))
}
