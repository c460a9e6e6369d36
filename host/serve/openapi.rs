//! The OpenAPI description of the routes.

use super::routes::{ROUTES, Route};
use serde_json::{Map, Value, json};

fn schema(parameter: &str) -> Value {
    let number = json!({ "type": "integer", "minimum": 0, "maximum": u32::MAX });
    match parameter {
        "id" | "limit" | "offset" | "depth_before" | "depth_after" => number,
        "ids" => json!({ "type": "array", "items": number, "maxItems": super::call::MOST_ROWS }),
        "pinned" => json!({ "type": "boolean" }),
        "orderBy" => json!({ "type": "string", "enum": ["relevance", "date_desc", "date_asc"] }),
        "format" => json!({ "type": "string", "enum": ["index", "full", "json"] }),
        "metadata" => json!({ "type": "object", "description": "Its project is used if none is given beside it" }),
        "dateStart" | "dateEnd" | "date_from" | "date_to" => {
            json!({ "type": "string", "description": "A day, a time or epoch milliseconds" })
        }
        "project" => json!({ "type": "string", "description": "A name or a path; without it, all projects" }),
        _ => json!({ "type": "string" }),
    }
}

fn operation(Route { target, parameters, summary, .. }: &Route) -> Value {
    let names = parameters.split_whitespace();
    let (in_body, in_query): (Vec<&str>, Vec<&str>) = names.partition(|_| target.starts_with("POST"));
    let in_path = target
        .contains("{id}")
        .then(|| json!({ "name": "id", "in": "path", "required": true, "schema": schema("id") }));
    let parameters: Vec<Value> = in_query
        .into_iter()
        .map(|name| json!({ "name": name, "in": "query", "schema": schema(name) }))
        .chain(in_path)
        .collect();
    let kind = if summary.ends_with("plain text") { "text/plain" } else { "application/json" };
    let error = json!({ "type": "object", "required": ["error"], "properties": { "error": { "type": "string" } } });
    let responses = json!({
        "200": { "description": summary, "content": { kind: {} } },
        "4XX": { "description": "Refused, with the reason", "content": { "application/json": { "schema": error } } },
    });
    let mut operation = json!({ "summary": summary, "parameters": parameters, "responses": responses });
    if target.starts_with("POST") {
        let properties: Map<String, Value> = in_body.into_iter().map(|name| (name.into(), schema(name))).collect();
        operation["requestBody"] =
            json!({ "content": { "application/json": { "schema": { "type": "object", "properties": properties } } } });
    }
    operation
}

pub fn describe() -> Value {
    let events = json!({ "description": "Events; Last-Event-ID catches up", "content": { "text/event-stream": {} } });
    let revision = json!({ "description": "The revision", "content": { "application/json": {} } });
    let mut paths = json!({
        "/api/revision": { "get": { "summary": "Changes when the store or the settings do", "responses": { "200": revision } } },
        "/stream": { "get": { "summary": "What is new, as server-sent events", "responses": { "200": events } } },
    });
    for route in ROUTES {
        let (method, path) = route.target.split_once(' ').unwrap_or_default();
        paths[path][method.to_lowercase()] = operation(route);
    }
    json!({
        "openapi": "3.1.0",
        "info": { "title": "Daybook", "version": env!("CARGO_PKG_VERSION") },
        "components": { "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } } },
        "security": [{ "token": [] }],
        "paths": paths,
    })
}
