package io.sfmirror.salesforce.extract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.config.Times;
import io.sfmirror.failure.Failure;
import io.sfmirror.report.Wait;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.http.CallLog;
import io.sfmirror.salesforce.http.Json;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import io.sfmirror.threads.Threads;
import io.sfmirror.threads.Workers;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts Bulk API 2.0 query jobs, waits for them, and aborts or removes them. */
final class BulkJobs {
  static final String FAILED = "JOB_FAILED";
  private static final Logger LOG = LoggerFactory.getLogger(BulkJobs.class);
  private static final Duration FIRST_PAUSE = Duration.ofMillis(50);
  private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(2);
  private static final Duration LONGEST_PAUSE = Duration.ofSeconds(30);
  private static final int AGE_DIVISOR = 6;

  private final ApiCalls calls;
  private final RestApi rest;
  private final String object;

  BulkJobs(ApiCalls calls, String object) {
    this.calls = calls;
    this.rest = new RestApi(calls);
    this.object = object;
  }

  String create(Query query) {
    CallLog.soql(query.soql());
    ObjectNode request =
        Json.MAPPER.createObjectNode().put("operation", "queryAll").put("query", query.soql());
    String id = rest.post(object, "jobs/query", request, Json::parse).path("id").asText();
    if (!Ids.usable(id)) {
      throw SalesforceFailure.refused(400, "INVALID_JOB", "the new job has no Id");
    }
    return id;
  }

  /**
   * Waits for a job, and returns the number of rows that it announces, or -1.
   *
   * @param createdAt by {@link System#nanoTime}. The timeout counts from then.
   */
  long await(String id, Duration timeout, long createdAt, RowSink sink) {
    return await(id, timeout, job -> Duration.ofNanos(System.nanoTime() - createdAt), sink);
  }

  /** The same for an earlier run's job, whose age is taken from Salesforce's clock. */
  long awaitResumed(String id, Duration timeout, Instant now, RowSink sink) {
    long started = System.nanoTime();
    return await(id, timeout, job -> ageAt(now, job).plusNanos(System.nanoTime() - started), sink);
  }

  private long await(
      String id, Duration timeout, Function<JsonNode, Duration> ageOf, RowSink sink) {
    return Wait.during("Salesforce to finish Bulk job " + id, () -> poll(id, timeout, ageOf, sink));
  }

  private long poll(String id, Duration timeout, Function<JsonNode, Duration> ageOf, RowSink sink) {
    long processed = 0;
    for (int polls = 1; ; polls++) {
      JsonNode job = rest.get(object, "jobs/query/" + id);
      String state = job.path("state").asText();
      long processedNow = job.path("numberRecordsProcessed").asLong(-1);
      if (state.equals("JobComplete")) {
        return processedNow;
      }
      if (state.equals("Failed") || state.equals("Aborted")) {
        throw SalesforceFailure.refused(400, FAILED, job.path("errorMessage").asText(state));
      }
      if (processedNow > processed) {
        processed = processedNow;
        sink.jobAdvanced();
      }
      Duration age = ageOf.apply(job);
      Duration left = timeout.minus(age);
      if (left.isNegative()) {
        throw SalesforceFailure.jobOverdue(id, state, Times.format(timeout));
      }
      LOG.debug("{}: Bulk job {} is {}", object, id, state);
      Threads.sleep(Collections.min(List.of(pauseAfter(polls, age), left)));
    }
  }

  /**
   * Each poll costs a call, and each pause delays the rows. The second poll follows the first
   * closely, for a job that fails outright. A job that works takes seconds even if it is tiny, so
   * later pauses are a sixth of its age: 10 seconds for a job that is a minute old.
   */
  static Duration pauseAfter(int polls, Duration age) {
    Duration share = Collections.max(List.of(SHORTEST_PAUSE, age.dividedBy(AGE_DIVISOR)));
    return polls == 1 ? FIRST_PAUSE : Collections.min(List.of(share, LONGEST_PAUSE));
  }

  private static Duration ageAt(Instant now, JsonNode job) {
    JsonNode created = job.path("createdDate");
    Duration age =
        created.isTextual()
            ? Duration.between(Times.instant(created.asText()), now)
            : Duration.ZERO;
    return age.isNegative() ? Duration.ZERO : age;
  }

  /**
   * For jobs that no run will read any more: aborts those that are running, and removes the others,
   * whose results would count against the org's Bulk storage for a week. This is done even when the
   * thread was told to stop, and the abort even at the API reserve.
   */
  void discard(List<JobPosition> jobs) {
    boolean stopping = Thread.interrupted();
    try {
      Workers.map("discard-" + object, Math.max(1, jobs.size()), jobs, this::abortOrRemove);
    } finally {
      if (stopping) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private boolean abortOrRemove(JobPosition position) {
    boolean isComplete = position.rows() > 0 || position.hasEnded();
    ObjectNode abort = Json.MAPPER.createObjectNode().put("state", "Aborted");
    return (!isComplete && attempt(calls.beyondReserve(), "PATCH", position.job(), abort))
        || attempt(calls, "DELETE", position.job(), null);
  }

  private boolean attempt(ApiCalls through, String method, String id, @Nullable JsonNode body) {
    try {
      return through.once(
          session -> {
            rest.open(session, method, "jobs/query/" + id, body, "application/json").close();
            return true;
          });
    } catch (Failure e) {
      LOG.debug("{}: {} of Bulk job {} did not succeed: {}", object, method, id, e.getMessage());
      return false;
    }
  }
}
