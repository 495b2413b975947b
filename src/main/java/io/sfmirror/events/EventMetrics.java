package io.sfmirror.events;

import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.core.metrics.Histogram;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.sfmirror.daemon.Metrics;
import java.util.Map;
import java.util.function.Supplier;

/** The metrics of change events. An object without {@code events: true} has none. */
final class EventMetrics {
  private final Metrics metrics;
  private final Histogram delays;

  /** The statuses, by object name, are asked for at each scrape. */
  EventMetrics(Metrics metrics, Supplier<Map<String, EventStatus>> byObject) {
    this.metrics = metrics;
    PrometheusRegistry registry = metrics.registry();
    GaugeWithCallback.builder()
        .name("sfmirror_event_stream")
        .help("1 for the state that the stream of change events is in")
        .labelNames("object", "state")
        .callback(
            gauge ->
                byObject
                    .get()
                    .forEach(
                        (object, status) -> {
                          for (EventStatus.State state : EventStatus.State.values()) {
                            gauge.call(state == status.state() ? 1 : 0, object, state.toString());
                          }
                        }))
        .register(registry);
    CounterWithCallback.builder()
        .name("sfmirror_events_received_total")
        .help("Change events received")
        .labelNames("object")
        .callback(
            counter ->
                byObject
                    .get()
                    .forEach((object, status) -> counter.call((double) status.received(), object)))
        .register(registry);
    delays =
        Histogram.builder()
            .name("sfmirror_event_delay_seconds")
            .help("Time from a record's commit in Salesforce to the table")
            .labelNames("object")
            .classicOnly()
            .classicUpperBounds(1, 2, 5, 10, 12, 15, 30, 60, 300)
            .withoutExemplars()
            .register(registry);
  }

  void record(String object, RecordReader.Outcome read) {
    metrics.recordRead(object, read.counts(), read.problems());
    read.delays().forEach(delay -> delays.labelValues(object).observe(delay.toMillis() / 1000.0));
  }
}
