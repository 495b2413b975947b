package io.sfmirror.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import io.prometheus.metrics.core.metrics.Counter;
import io.prometheus.metrics.core.metrics.CounterWithCallback;
import io.prometheus.metrics.core.metrics.Gauge;
import io.prometheus.metrics.core.metrics.GaugeWithCallback;
import io.prometheus.metrics.exporter.httpserver.HTTPServer;
import io.prometheus.metrics.model.registry.PrometheusRegistry;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.command.TableStatus;
import io.sfmirror.config.Config;
import io.sfmirror.config.ObjectEntry;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ObjectFilter;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.problem.Problem;
import io.sfmirror.report.Counts;
import io.sfmirror.report.ExitCode;
import io.sfmirror.report.Status;
import io.sfmirror.report.SyncResult;
import io.sfmirror.salesforce.api.ApiUsage;
import io.sfmirror.sync.ObjectRunner;
import io.sfmirror.threads.Threads;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Serves the scheduler's Prometheus metrics and its health check. */
public final class Metrics implements CycleListener, AutoCloseable {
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
  private final Counter cycles =
      counter("sfmirror_cycles_total", "Cycles, by whether they ended with exit code 0", "result");
  private final Gauge rejected =
      gauge("sfmirror_rejected_rows", "Rows that cannot be stored", OBJECT);
  private final Gauge filesPending = gauge("sfmirror_files_owed", "Files in the queue", OBJECT);
  private final Gauge filesFailed =
      gauge("sfmirror_files_failed", "Files in the queue whose download failed", OBJECT);
  private final Gauge upkeepPending =
      gauge("sfmirror_upkeep_owed", "1 if this kind of upkeep is owed", OBJECT, "task");
  private final Gauge upkeepRows =
      gauge("sfmirror_upkeep_rows_done", "Rows that the upkeep under way has been through", OBJECT);
  private final Gauge upkeepFailures =
      gauge(
          "sfmirror_upkeep_failures", "Tries of the owed upkeep that have failed in a row", OBJECT);
  private final Gauge quota = gauge("sfmirror_org_api_calls", "The org's daily API calls", "kind");
  private final Gauge duration =
      gauge("sfmirror_cycle_duration_seconds", "How long the last cycle took");
  private volatile LongSupplier callsBetweenCycles = () -> 0;
  private final Map<String, Instant> lastSuccess =
      new ConcurrentSkipListMap<>(String.CASE_INSENSITIVE_ORDER);
  private final Instant started = Instant.now();
  private final ObjectRunner runner;
  private final HTTPServer server;
  private final Health health;

  public Metrics(
      String host,
      int port,
      Config config,
      ObjectRunner runner,
      ObjectFilter filter,
      Health health) {
    this.runner = runner;
    this.health = health;
    secondsGauge(
        "sfmirror_lag_seconds",
        "Time since changes were last committed",
        gauge ->
            lastSuccess.forEach(
                (object, time) -> gauge.accept(object, Duration.between(time, Instant.now()))));
    secondsGauge(
        "sfmirror_no_progress_seconds",
        "Time since the last progress",
        gauge -> health.timeWithoutProgress().forEach(gauge));
    secondsGauge(
        "sfmirror_every_seconds",
        "The time that 'every' now leaves between runs",
        gauge -> health.ownIntervals().forEach(gauge));
    GaugeWithCallback.builder()
        .name("sfmirror_problems")
        .help("1 if the object has an open problem of this kind")
        .labelNames(OBJECT, "kind")
        .callback(this::reportProblems)
        .register(registry);
    CounterWithCallback.builder()
        .name("sfmirror_api_calls_total")
        .help("All API calls, the shared ones included")
        .callback(
            counter ->
                counter.call(
                    (double) (runner.salesforce().apiCalls() + callsBetweenCycles.getAsLong())))
        .register(registry);
    recallLag(config, filter);
    try {
      server =
          HTTPServer.builder()
              .hostname(host)
              .port(port)
              .registry(registry)
              .registerHealthHandler(false)
              .defaultHandler(this::serveHealth)
              // With the default pool of ten, ten stalled clients would block the health check.
              .executorService(
                  Executors.newCachedThreadPool(task -> Threads.daemon("metrics", task)))
              .buildAndStart();
    } catch (IOException | IllegalArgumentException e) {
      throw new Failure(
          Failure.Code.USAGE,
          "Cannot serve metrics on " + host + ":" + port + " (" + e.getMessage() + ").",
          "Choose another --metrics-port or --metrics-host.",
          e);
    }
    LOG.info("Metrics are at http://{}:{}/metrics", host, server.getPort());
  }

  /** A restart must not hide how far behind a table is, nor its problems. */
  private void recallLag(Config config, ObjectFilter filter) {
    try {
      ObjectFilter shard = new ObjectFilter(List.of(), filter.shard());
      for (TableStatus table :
          TableStatus.of(
              config, runner.target(), runner.features(), shard, TableStatus.Limits.NONE)) {
        String object = table.outcome().name();
        if (filter.has(object) && !table.paused()) {
          lastSuccess.put(object, requireNonNullElse(table.lastSuccess(), started));
          record(object, table.upkeep());
          health.problemsAre(object, table.outcome().problems());
        }
      }
    } catch (Failure e) {
      LOG.debug("Lag counts from the start, as the database cannot be read", e);
      config.objects().stream()
          .filter(entry -> entry.settings().enabled())
          .map(ObjectEntry::name)
          .filter(name -> !name.isWildcard() && filter.has(name.toString()))
          .forEach(name -> lastSuccess.put(name.toString(), started));
    } finally {
      runner.target().release();
    }
  }

  /** An object without any has a 0 with no kind, so that it does not look unmonitored. */
  private void reportProblems(GaugeWithCallback.Callback gauge) {
    health
        .openProblems()
        .forEach(
            (object, open) -> {
              open.forEach(problem -> gauge.call(1, object, problem.kind().toString()));
              if (open.isEmpty()) {
                gauge.call(0, object, "");
              }
            });
  }

  /** By object, and worked out for each scrape. */
  private void secondsGauge(
      String name, String help, Consumer<BiConsumer<String, Duration>> values) {
    GaugeWithCallback.builder()
        .name(name)
        .help(help)
        .labelNames(OBJECT)
        .callback(
            gauge -> values.accept((object, time) -> gauge.call(time.toMillis() / 1000.0, object)))
        .register(registry);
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

  @Override
  public void cycleEnded(Cycle cycle) {
    cycles.labelValues(cycle.code() == ExitCode.OK ? "ok" : "failed").inc();
    duration.set(cycle.elapsed().toMillis() / 1000.0);
    recordQuota();
    if (cycle.failure() != null) {
      Status status = cycle.failure().code().postpones() ? Status.POSTPONED : Status.FAILED;
      lastSuccess.keySet().forEach(object -> failures.labelValues(object, status.toString()).inc());
    }
  }

  private void recordQuota() {
    ApiUsage org = runner.salesforce().usage();
    if (org.limit() > 0) {
      quota.labelValues("used").set((double) org.used());
      quota.labelValues("limit").set((double) org.limit());
    }
  }

  /** For a feature's own metrics. */
  public PrometheusRegistry registry() {
    return registry;
  }

  /** Adds the calls that are no part of any cycle to the total. */
  public void countAlso(LongSupplier apiCalls) {
    callsBetweenCycles = apiCalls;
  }

  /**
   * For a read between two syncs. {@code problems} are the table's open ones if rows were rejected,
   * and otherwise none.
   */
  public void recordRead(String object, Counts counts, List<Problem> problems) {
    if (!problems.isEmpty()) {
      health.problemsAre(object, problems);
    }
    recordRows(object, counts);
    rejected.labelValues(object).set((double) counts.rejected());

    recordQuota();
  }

  private void recordRows(String object, Counts counts) {
    rows.labelValues(object, "extracted").inc(counts.extracted());
    rows.labelValues(object, "inserted").inc(counts.inserted());
    rows.labelValues(object, "updated").inc(counts.updated());
    rows.labelValues(object, "deleted").inc(counts.deleted());
  }

  @Override
  public void finished(SyncResult result) {
    if (result.outcome().status() == Status.SKIPPED) {
      return;
    }
    String object = result.outcome().name();
    Counts counts = result.counts();
    recordRows(object, counts);
    objectCalls.labelValues(object).inc(result.apiCalls());
    for (Status bad : List.of(Status.FAILED, Status.POSTPONED)) {
      failures.labelValues(object, bad.toString()).inc(result.outcome().status() == bad ? 1 : 0);
    }
    if (result.committedChanges()) {
      rejected.labelValues(object).set((double) counts.rejected());
    }
    if (result.files() != null) {
      filesPending.labelValues(object).set((double) result.files().pending());
      filesFailed.labelValues(object).set((double) result.files().failed());
    }
    lastSuccess.putIfAbsent(object, started);
  }

  @Override
  public void pollSucceeded(ReplicatedObject object) {
    lastSuccess.put(object.name(), Instant.now());
  }

  void record(String object, Upkeep upkeep) {
    upkeep
        .byName()
        .forEach((task, pending) -> upkeepPending.labelValues(object, task).set(pending ? 1 : 0));
    upkeepRows.labelValues(object).set((double) upkeep.rowsDone());
    upkeepFailures
        .labelValues(object)
        .set(upkeep.isPending() && upkeep.failure() != null ? upkeep.failure().times() : 0);
  }

  /** Gets every path but /metrics. The library's own health check always says yes. */
  private void serveHealth(HttpExchange exchange) throws IOException {
    if (!List.of("/health", "/healthz").contains(exchange.getRequestURI().getPath())) {
      reply(exchange, 404, "Try /metrics or /health");
      return;
    }
    List<String> complaints = health.complaints();
    reply(
        exchange,
        complaints.isEmpty() ? 200 : 503,
        complaints.isEmpty() ? "ok" : String.join("\n", complaints));
  }

  private static void reply(HttpExchange exchange, int status, String line) throws IOException {
    byte[] body = (line + "\n").getBytes(UTF_8);
    try (exchange) {
      exchange.getResponseHeaders().set("Content-Type", "text/plain; charset=utf-8");
      exchange.sendResponseHeaders(status, body.length);
      exchange.getResponseBody().write(body);
    }
  }

  @Override
  public void close() {
    server.close();
  }
}
