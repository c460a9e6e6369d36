//! Every answer but success.

use crate::transfer::protocol;
use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};

pub struct Refusal(pub StatusCode, pub String);

pub fn unless(holds: bool, status: StatusCode, reason: impl Into<String>) -> Result<(), Refusal> {
    if holds { Ok(()) } else { Err(Refusal(status, reason.into())) }
}

/// The cause is for the operator. The database's details could quote a record, so only its code is logged.
impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Self {
        let error = error.into();
        match error.downcast_ref::<tokio_postgres::Error>().and_then(tokio_postgres::Error::code) {
            Some(state) => eprintln!("a request failed: the database answered with SQLSTATE {}", state.code()),
            None => eprintln!("a request failed: {error:#}"),
        }
        Refusal(StatusCode::SERVICE_UNAVAILABLE, "the server cannot answer now; its log has the cause".into())
    }
}

impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        let mut response = (self.0, Json(protocol::Refusal { error: self.1 })).into_response();
        let advice = match self.0 {
            StatusCode::TOO_MANY_REQUESTS => Some((header::RETRY_AFTER, HeaderValue::from_static("2"))),
            StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"))),
            _ => None,
        };
        response.headers_mut().extend(advice);
        response
    }
}
