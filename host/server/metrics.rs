//! What Prometheus may see of one instance: its requests, and nothing of any project or member.

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::Registry;
use std::time::Duration;

pub const CONTENT_TYPE: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

type Labels = Vec<(&'static str, String)>;

pub struct Metrics {
    registry: Registry,
    requests: Family<Labels, Counter>,
    seconds: Family<Labels, Histogram>,
    connections: Gauge,
}

impl Metrics {
    pub fn new() -> Self {
        let (mut registry, requests, connections) =
            (Registry::with_prefix("daybook"), Family::default(), Gauge::default());
        let seconds: Family<Labels, Histogram> =
            Family::new_with_constructor(|| Histogram::new(exponential_buckets(0.001, 3.0, 10)));
        registry.register("requests", "Requests answered, by route and status", requests.clone());
        registry.register("request_seconds", "The time to answer, by route", seconds.clone());
        registry.register("database_connections_in_use", "Of this instance's pool", connections.clone());
        Metrics { registry, requests, seconds, connections }
    }

    pub fn count(&self, route: &str, status: u16, time: Duration) {
        self.requests.get_or_create(&vec![("route", route.into()), ("status", status.to_string())]).inc();
        self.seconds.get_or_create(&vec![("route", route.into())]).observe(time.as_secs_f64());
    }

    pub fn text(&self, connections: usize) -> Result<String, std::fmt::Error> {
        let mut text = String::new();
        self.connections.set(connections as i64);
        prometheus_client::encoding::text::encode(&mut text, &self.registry).map(|()| text)
    }
}
