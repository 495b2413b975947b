package io.sfmirror.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.expositionformats.PrometheusTextFormatWriter;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.sfmirror.config.ObjectEntry;
import io.sfmirror.model.Counts;
import io.sfmirror.model.ExitCode;
import io.sfmirror.model.MirrorException;
import io.sfmirror.model.Status;
import io.sfmirror.model.SyncResult;
import io.sfmirror.model.Threads;
import io.sfmirror.replication.Choice;
import io.sfmirror.replication.Lag;
import io.sfmirror.replication.Mirror;
import io.sfmirror.replication.Scheduler;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the scheduler's Prometheus metrics and its health check. */
final class Metrics implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Metrics.class);
  private static final String OBJECT = "object";

  private final PrometheusRegistry registry = new PrometheusRegistry();
  private final Counter rows =
      counter("sfmirror_rows_total", "Rows, by what was done with them", OBJECT, "action");
  private final Counter failures =
      counter(
          "sfmirror_failures_total",
          "Syncs of an object that failed or were postponed",
          OBJECT,
          "status");
  private final Counter objectCalls =
      counter("sfmirror_object_api_calls_total", "API calls made for one object alone", OBJECT);
  private final Counter calls =
      counter("sfmirror_api_calls_total", "All API calls, the shared ones included");
  private final Counter cycles =
      counter("sfmirror_cycles_total", "Cycles, by whether they ended with exit code 0", "result");
  private final Gauge rejected =
      gauge("sfmirror_rejected_rows", "Rows that cannot be stored", OBJECT);
  private final Gauge quota = gauge("sfmirror_org_api_calls", "The org's daily API calls", "kind");
  private final Gauge duration =
      gauge("sfmirror_cycle_duration_seconds", "How long the last cycle took");
  private final Map<String, Instant> lastSuccess =
      new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Instant started = Instant.now();
  private final Mirror mirror;
  private final HttpServer server;
  private volatile ExitCode last = ExitCode.OK;

  Metrics(String host, int port, Mirror mirror, Choice choice) {
    this.mirror = mirror;
    GaugeWithCallback.builder()
        .name("sfmirror_lag_seconds")
        .help("Time since the last successful sync")
        .labelNames(OBJECT)
        .callback(
            gauge ->
                lastSuccess.forEach(
                    (object, time) ->
                        gauge.call(
                            Duration.between(time, Instant.now()).toMillis() / 1000.0, object)))
        .register(registry);
    recallLag(choice);
    System.setProperty("sun.net.httpserver.maxReqTime", "30");
    try {
      server = HttpServer.create(new InetSocketAddress(host, port), 0);
    } catch (IOException | IllegalArgumentException e) {
      throw new MirrorException(
          ExitCode.USAGE,
          "Cannot serve metrics on "
              + host
              + ":"
              + port
              + " ("
              + e.getMessage()
              + "). Choose another --metrics-port or --metrics-host.",
          e);
    }
    server.createContext("/", this::serve);
    // On its one thread, a client that stalls would block the health check.
    server.setExecutor(task -> Threads.daemon("metrics", task).start());
    server.start();
    LOG.info("Metrics are at http://{}:{}/metrics", host, server.getAddress().getPort());
  }

  /** A restart must not hide how far behind a table is. */
  private void recallLag(Choice choice) {
    try {
      Lag.of(mirror, new Choice(List.of(), choice.shard()), null).stream()
          .filter(result -> choice.has(result.outcome().name()))
          .forEach(
              result ->
                  lastSuccess.put(
                      result.outcome().name(), requireNonNullElse(result.lastSuccess(), started)));
    } catch (MirrorException e) {
      LOG.debug("Lag counts from the start, as the database cannot be read", e);
      mirror.config().objects().stream()
          .map(ObjectEntry::name)
          .filter(name -> !name.isWildcard() && choice.has(name.toString()))
          .forEach(name -> lastSuccess.put(name.toString(), started));
    } finally {
      mirror.releaseFile();
    }
  }

  private Counter counter(String name, String help, String... labels) {
    return Counter.builder()
        .name(name)
        .help(help)
        .labelNames(labels)
        .withoutExemplars()
        .register(registry);
  }

  private Gauge gauge(String name, String help, String... labels) {
    return Gauge.builder()
        .name(name)
        .help(help)
        .labelNames(labels)
        .withoutExemplars()
        .register(registry);
  }

  void record(Scheduler.Cycle cycle) {
    last = cycle.code();
    cycles.labelValues(last == ExitCode.OK ? "ok" : "failed").inc();
    duration.set(cycle.elapsed().toMillis() / 1000.0);
    calls.inc(mirror.apiCalls());
    Mirror.Quota org = mirror.quota();
    if (org.limit() > 0) {
      quota.labelValues("used").set((double) org.used());
      quota.labelValues("limit").set((double) org.limit());
    }
    if (cycle.failure() != null) {
      Status status = last == ExitCode.POSTPONED ? Status.POSTPONED : Status.FAILED;
      lastSuccess.keySet().forEach(object -> failures.labelValues(object, status.toString()).inc());
    }
    cycle.results().stream()
        .filter(result -> result.outcome().status() != Status.SKIPPED)
        .forEach(this::record);
  }

  private void record(SyncResult result) {
    String object = result.outcome().name();
    Counts counts = result.counts();
    Map.of(
            "extracted",
            counts.extracted(),
            "inserted",
            counts.inserted(),
            "updated",
            counts.updated(),
            "deleted",
            counts.deleted())
        .forEach((action, count) -> rows.labelValues(object, action).inc(count));
    objectCalls.labelValues(object).inc(result.apiCalls());
    for (Status bad : List.of(Status.FAILED, Status.POSTPONED)) {
      failures.labelValues(object, bad.toString()).inc(result.outcome().status() == bad ? 1 : 0);
    }
    if (result.outcome().status() == Status.OK) {
      lastSuccess.put(object, Instant.now());
      rejected.labelValues(object).set((double) counts.rejected());
    } else {
      lastSuccess.putIfAbsent(object, started);
    }
  }

  private void serve(HttpExchange exchange) throws IOException {
    ByteArrayOutputStream body = new ByteArrayOutputStream();
    int status = 200;
    exchange.getResponseHeaders().set("Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    switch (exchange.getRequestURI().getPath()) {
      case "/metrics" -> PrometheusTextFormatWriter.create().write(body, registry.scrape());
      case "/health", "/healthz" -> {
        ExitCode code = last;
        status = code == ExitCode.OK || code == ExitCode.POSTPONED ? 200 : 503;
        body.write(
            (status == 200 ? "ok\n" : "the last cycle ended with exit code " + code.number() + "\n")
                .getBytes(UTF_8));
      }
      default -> {
        status = 404;
        body.write("Try /metrics or /health\n".getBytes(UTF_8));
      }
    }
    exchange.sendResponseHeaders(status, body.size());
    try (OutputStream out = exchange.getResponseBody()) {
      body.writeTo(out);
    }
  }

  @Override
  public void close() {
    server.stop(0);
  }
}
