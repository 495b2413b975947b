package io.sfmirror.salesforce.extract;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.failure.Cancellation;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.http.Json;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import java.time.Duration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Starts Bulk API 2.0 query jobs, waits for them and removes them. */
final class BulkJobs {
  private static final Logger LOG = LoggerFactory.getLogger(BulkJobs.class);
  private static final long FIRST_POLL_MILLIS = 50;
  private static final long SLOWEST_POLL_MILLIS = 30_000;
  private static final Duration LONGEST_WAIT = Duration.ofHours(12);

  private final RestApi rest;
  private final String object;

  BulkJobs(RestApi rest, String object) {
    this.rest = rest;
    this.object = object;
  }

  String create(Query query) {
    ObjectNode request =
        Json.MAPPER.createObjectNode().put("operation", "queryAll").put("query", query.soql());
    String id = rest.json(object, "POST", "jobs/query", request).path("id").asText();
    if (!Ids.usable(id)) {
      throw SalesforceFailure.refused(400, "INVALID_JOB", "the new job has no Id");
    }
    return id;
  }

  /** Waits for the job, and returns the number of rows that it announces, or -1. */
  long await(String id) {
    long deadline = System.nanoTime() + LONGEST_WAIT.toNanos();
    for (long pause = FIRST_POLL_MILLIS;
        System.nanoTime() - deadline < 0;
        pause = Math.min(SLOWEST_POLL_MILLIS, pause * 2)) {
      JsonNode job = rest.json(object, "GET", "jobs/query/" + id, null);
      String state = job.path("state").asText();
      if (state.equals("JobComplete")) {
        return job.path("numberRecordsProcessed").asLong(-1);
      }
      if (state.equals("Failed") || state.equals("Aborted")) {
        throw failed(job.path("errorMessage").asText(state));
      }
      LOG.debug("{}: Bulk job {} is {}", object, id, state);
      try {
        Thread.sleep(pause);
      } catch (InterruptedException e) {
        throw Cancellation.ofThisThread();
      }
    }
    throw failed("not complete after " + LONGEST_WAIT.toHours() + " hours");
  }

  private static SalesforceFailure failed(String why) {
    return SalesforceFailure.refused(400, "JOB_FAILED", why);
  }

  /** Results count against the org's Bulk storage for a week unless they are removed. */
  void delete(ApiCalls calls, String id) {
    try {
      calls.once(
          session -> {
            rest.open(session, "DELETE", "jobs/query/" + id, null, "application/json").close();
            return id;
          });
    } catch (Failure e) {
      LOG.debug("{}: Bulk job {} stays until it expires: {}", object, id, e.getMessage());
    }
  }
}
