//! Each route is declared once, for the router and for its OpenAPI description alike.

use std::sync::Arc;

use axum::{
    Json, Router,
    handler::Handler,
    http::Method,
    routing::{MethodFilter, get, on},
};
use schemars::{
    JsonSchema, SchemaGenerator, generate::SchemaSettings, transform::RemoveRefSiblings,
};
use serde_json::{Map, Value, json};

use crate::{ApiError, Site};

const PATH: &str = "/api/openapi.json";

/// For a route that takes no query, or no body.
#[derive(JsonSchema)]
pub(crate) struct Nothing {}

pub(crate) struct Routes {
    router: Router<Arc<Site>>,
    paths: Map<String, Value>,
    schemas: SchemaGenerator,
}

impl Routes {
    pub(crate) fn new() -> Routes {
        let settings = SchemaSettings::draft2020_12()
            .for_serialize()
            .with_transform(RemoveRefSiblings::default());
        let settings =
            settings.with(|settings| settings.definitions_path = "/components/schemas".into());
        Routes { router: Router::new(), paths: Map::new(), schemas: settings.into_generator() }
    }

    /// A route that takes the query `Q` and answers with an `A`.
    pub(crate) fn json<Q: JsonSchema, A: JsonSchema, T: 'static>(
        mut self,
        path: &str,
        summary: &str,
        handler: impl Handler<T, Arc<Site>>,
    ) -> Routes {
        let content = json!({"application/json": {"schema": self.schemas.subschema_for::<A>()}});
        self.add::<Q, T>(Method::GET, path, json!({"summary": summary}), content, handler)
    }

    pub(crate) fn other<Q: JsonSchema, T: 'static>(
        self,
        path: &str,
        media_type: &str,
        summary: &str,
        handler: impl Handler<T, Arc<Site>>,
    ) -> Routes {
        self.add::<Q, T>(
            Method::GET,
            path,
            json!({"summary": summary}),
            json!({media_type: {}}),
            handler,
        )
    }

    /// A route that changes something, for somebody who is signed in. Its body is a `B`, or none if
    /// that is `Nothing`.
    pub(crate) fn change<B: JsonSchema, A: JsonSchema, T: 'static>(
        mut self,
        method: Method,
        path: &str,
        summary: &str,
        handler: impl Handler<T, Arc<Site>>,
    ) -> Routes {
        let mut operation =
            json!({"summary": summary, "security": [{"owner": []}, {"session": []}]});
        if B::schema_id() != Nothing::schema_id() {
            let schema = SchemaSettings::draft2020_12()
                .with(|settings| settings.inline_subschemas = true)
                .into_generator()
                .subschema_for::<B>();
            operation["requestBody"] =
                json!({"required": true, "content": {"application/json": {"schema": schema}}});
        }
        let content = json!({"application/json": {"schema": self.schemas.subschema_for::<A>()}});
        self.add::<Nothing, T>(method, path, operation, content, handler)
    }

    /// Describes a type that only a stream carries.
    pub(crate) fn mention<A: JsonSchema>(mut self) -> Routes {
        self.schemas.subschema_for::<A>();
        self
    }

    pub(crate) fn into_router(mut self) -> Router<Arc<Site>> {
        let description = json!({
            "openapi": "3.1.0",
            "info": {"title": "Plyground", "version": env!("CARGO_PKG_VERSION")},
            "paths": self.paths,
            "components": {
                "schemas": self.schemas.take_definitions(true),
                "securitySchemes": {
                    "owner": {"type": "http", "scheme": "bearer"},
                    "session": {"type": "apiKey", "in": "cookie", "name": "plyground_session"},
                },
            },
        });
        self.router.route(PATH, get(Json(description)))
    }

    fn add<Q: JsonSchema, T: 'static>(
        mut self,
        method: Method,
        path: &str,
        mut operation: Value,
        content: Value,
        handler: impl Handler<T, Arc<Site>>,
    ) -> Routes {
        let in_path = path.split('/').filter_map(|part| part.strip_prefix('{')?.strip_suffix('}'));
        let in_path = in_path.map(|name| json!({"name": name, "in": "path", "required": true, "schema": {"type": "integer", "minimum": 0}}));
        let inline =
            SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let query = inline.into_generator().into_root_schema_for::<Q>().to_value();
        let in_query =
            query["properties"].as_object().into_iter().flatten().map(|(name, schema)| {
                let required =
                    query["required"].as_array().is_some_and(|names| names.contains(&json!(name)));
                json!({"name": name, "in": "query", "required": required, "schema": schema})
            });
        let refusal =
            json!({"application/json": {"schema": self.schemas.subschema_for::<ApiError>()}});
        operation["parameters"] = in_path.chain(in_query).collect();
        operation["responses"] = json!({
            "200": {"description": "Done", "content": content},
            "default": {"description": "Refused, with the reason", "content": refusal},
        });
        self.paths.entry(path).or_insert(json!({}))[method.as_str().to_lowercase()] = operation;
        let method = MethodFilter::try_from(method).expect("it is a usual method");
        Routes { router: self.router.route(path, on(method, handler)), ..self }
    }
}
