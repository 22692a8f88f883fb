//! Every refusal is a status and a reason in JSON, also when a path or a query cannot be read.

use axum::{
    Json,
    extract::{self, FromRequest, FromRequestParts, Request},
    http::{StatusCode, request::Parts},
    response::{IntoResponse, Response},
};
use plyground_arena::play::Refusal;
use plyground_store::StoreError;
use schemars::JsonSchema;
use serde::{Serialize, de::DeserializeOwned};

pub(crate) const LARGEST_BODY: usize = 16 << 10;

pub(crate) type Result<T> = std::result::Result<T, ApiError>;

#[derive(Clone, Debug, Serialize, JsonSchema)]
#[schemars(rename = "Error")]
pub(crate) struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    error: String,
}

pub(crate) struct Path<T>(pub(crate) T);
pub(crate) struct Query<T>(pub(crate) T);
pub(crate) struct Body<T>(pub(crate) T);

impl ApiError {
    pub(crate) fn new(status: StatusCode, reason: impl Into<String>) -> ApiError {
        ApiError { status, error: reason.into() }
    }

    pub(crate) fn not_found(reason: impl Into<String>) -> ApiError {
        ApiError::new(StatusCode::NOT_FOUND, reason)
    }

    pub(crate) fn forbidden(reason: impl Into<String>) -> ApiError {
        ApiError::new(StatusCode::FORBIDDEN, reason)
    }

    pub(crate) fn bad_request(reason: impl Into<String>) -> ApiError {
        ApiError::new(StatusCode::BAD_REQUEST, reason)
    }
}

/// The cause may name the database, so only the log has it.
impl From<plyground_app::Error> for ApiError {
    fn from(error: plyground_app::Error) -> ApiError {
        match error {
            plyground_app::Error::Store(error) => error.into(),
            other => StoreError::Damaged(other.to_string()).into(),
        }
    }
}

impl From<StoreError> for ApiError {
    fn from(error: StoreError) -> ApiError {
        tracing::error!("{error}");
        ApiError::new(
            StatusCode::SERVICE_UNAVAILABLE,
            "the database failed; the server's log says how",
        )
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> ApiError {
        match refusal {
            Refusal::Invalid(reason) => ApiError::bad_request(reason),
            Refusal::TooLate(reason) => ApiError::new(StatusCode::CONFLICT, reason),
            Refusal::NotAllowed(reason) => ApiError::forbidden(reason),
            Refusal::TooMany(reason) => ApiError::new(StatusCode::TOO_MANY_REQUESTS, reason),
            Refusal::Store(error) => error.into(),
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        (self.status, Json(self)).into_response()
    }
}

impl<T: DeserializeOwned + Send, S: Send + Sync> FromRequestParts<S> for Path<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Path<T>> {
        let read = extract::Path::from_request_parts(parts, state).await;
        read.map(|path| Path(path.0)).map_err(|_| {
            ApiError::not_found(format!(
                "there is no {}; an id is a whole number",
                parts.uri.path()
            ))
        })
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequestParts<S> for Query<T> {
    type Rejection = ApiError;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Query<T>> {
        let read = extract::Query::try_from_uri(&parts.uri);
        read.map(|query| Query(query.0)).map_err(|refusal| {
            ApiError::bad_request(
                refusal
                    .body_text()
                    .replace("Failed to deserialize query string", "the query is wrong"),
            )
        })
    }
}

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Body<T> {
    type Rejection = ApiError;

    /// Any content type will do, since the origin has been checked.
    async fn from_request(request: Request, state: &S) -> Result<Body<T>> {
        let bytes = bytes::Bytes::from_request(request, state).await;
        let bytes = bytes.map_err(|refusal| {
            ApiError::new(
                refusal.status(),
                format!("the body is cut off, or over the limit of {LARGEST_BODY} bytes"),
            )
        })?;
        serde_json::from_slice(&bytes).map(Body).map_err(|error| {
            let problem = error.to_string();
            ApiError::bad_request(
                match problem.rsplit_once(" at line ").filter(|_| error.is_data()) {
                    Some((problem, _)) => problem.to_owned(),
                    None => format!("the body is not JSON: {problem}"),
                },
            )
        })
    }
}
