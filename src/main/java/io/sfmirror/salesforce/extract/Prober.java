package io.sfmirror.salesforce.extract;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.core.filter.TokenFilter;
import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.config.Times;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Batches;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.DeleteLogCoverage;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.http.CallLog;
import io.sfmirror.salesforce.http.ConnectionLimit.Purpose;
import io.sfmirror.salesforce.http.Http;
import io.sfmirror.salesforce.http.Json;
import io.sfmirror.salesforce.http.Reply;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.threads.Threads;
import io.sfmirror.threads.Workers;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Answers probes through the composite resource, where five objects cost one API call. Several such
 * calls are made at once.
 */
public final class Prober {
  private static final Logger LOG = LoggerFactory.getLogger(Prober.class);
  public static final int QUERIES_PER_CALL = 5;
  // A longer log is read again as a stream, by the object that needs it.
  static final int MOST_IDS_KEPT = 1000;

  // Every object waits for the probes, so one slow count must not hold them up for long. The wait
  // for a free place counts too.
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);
  // After this many slow calls for each connection, batching stops. The limit is per connection
  // because one slow moment delays all the calls that are under way.
  private static final int MOST_SLOW_CALLS = 3;
  private static final int NOT_MODIFIED = 304;

  // Not RFC_1123_DATE_TIME, which writes the first nine days of a month with one digit.
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  private final int connections;
  private final RestApi rest;
  private final SoapApi soap;
  private final DeleteLogs logs;
  private final AtomicInteger slowCalls = new AtomicInteger();
  private volatile boolean compositeIsRefused;

  public Prober(ApiCalls calls, Instant now) {
    this.connections = calls.shared().limit().connections();
    // A shared probe may be abandoned, so it must not take the place that is kept for changes.
    this.rest = new RestApi(calls.withPurpose(Purpose.OTHER));
    this.soap = new SoapApi(calls);
    this.logs = new DeleteLogs(soap, now);
  }

  public void answer(List<Probe> probes) {
    askOnce(probes);
    askOnce(probes.stream().filter(Probe::needsSecondAnswer).toList());
    // REST sends some permanent refusals as HTTP 500, like an outage. SOAP's code tells them apart.
    probes.stream().filter(Probe::needsSecondAnswer).forEach(this::sampleAlone);
  }

  private void askOnce(List<Probe> probes) {
    Workers.forEachBatch(
        "probe",
        connections,
        Batches.of(probes, QUERIES_PER_CALL),
        batch -> {
          if (!askTogether(batch)) {
            batch.stream().filter(probe -> probe.sample).forEach(this::sampleAlone);
          }
        });
  }

  /** False if the batch got no answer, so that each object has to be probed on its own. */
  private boolean askTogether(List<Probe> batch) {
    if (compositeIsRefused || slowCalls.get() >= MOST_SLOW_CALLS * connections) {
      return false;
    }
    try {
      return ask(batch);
    } catch (SalesforceFailure e) {
      if (e.scope() == Failure.Scope.RUN) {
        throw e;
      }
      LOG.debug("Asking object by object, after: {}", e.getMessage());
      if (!e.is("QUERY_TIMEOUT")) {
        compositeIsRefused = true;
      }
      return false;
    }
  }

  /** False if the answer took too long. */
  private boolean ask(List<Probe> batch) {
    CompositeCall call = new CompositeCall(rest);
    for (int i = 0; i < batch.size(); i++) {
      Probe probe = batch.get(i);
      if (probe.ifModifiedSince != null) {
        call.add("describe" + i, "sobjects/" + probe.object() + "/describe")
            .putObject("httpHeaders")
            .put("If-Modified-Since", HTTP_DATE.format(probe.ifModifiedSince));
      }
      if (probe.deletedSince != null) {
        String period =
            "?start="
                + Http.encode(logs.start(probe.deletedSince))
                + "&end="
                + Http.encode(logs.end());
        call.add("deleted" + i, "sobjects/" + probe.object() + "/deleted/" + period);
      }
      if (probe.query != null) {
        CallLog.soql(probe.soql());
        call.add("query" + i, "queryAll?q=" + Http.encode(probe.soql()));
      }
    }
    Optional<JsonNode> answer =
        Threads.within(
            LONGEST_WAIT, "probe", () -> call.send("Probing for changes", ReplyFilter::read));
    if (answer.isEmpty()) {
      slowCalls.incrementAndGet();
      LOG.info(
          "Salesforce is slow to count {}; each asks for itself",
          batch.stream().map(Probe::object).toList());
      return false;
    }
    JsonNode replies = answer.get();
    for (int i = 0; i < batch.size(); i++) {
      Probe probe = batch.get(i);
      probe.describeIsUnchanged =
          replies.path("describe" + i).path("httpStatusCode").asInt() == NOT_MODIFIED;
      if (probe.query != null) {
        takeQuery(probe, replies.path("query" + i));
      }
      takeDeletes(probe, replies.path("deleted" + i));
    }
    return true;
  }

  private static void takeQuery(Probe probe, JsonNode reply) {
    int status = reply.path("httpStatusCode").asInt();
    JsonNode body = reply.path("body");
    if (status != 200) {
      SalesforceFailure error = RestApi.error(status, body);
      probe.failed(error);
      probe.count = error.isTooLarge() ? Long.valueOf(Probe.TOO_MANY_TO_COUNT) : null;
    } else if (probe.sample) {
      probe.succeeded();
      body.path("records").forEach(record -> probe.sampled(record.path("Id").textValue()));
    } else if (body.path("totalSize").asLong(-1) >= 0) {
      probe.count = body.path("totalSize").asLong();
    }
  }

  private void takeDeletes(Probe probe, JsonNode reply) {
    JsonNode body = reply.path("body");
    JsonNode records = body.path("deletedRecords");
    if (probe.deletedSince == null
        || !logs.reaches(probe.deletedSince)
        || !records.isArray()
        || records.size() > MOST_IDS_KEPT) {
      return;
    }
    String earliest = body.path("earliestDateAvailable").textValue();
    DeleteLogCoverage coverage =
        DeleteLogCoverage.of(
            logs.start(probe.deletedSince), earliest == null ? null : Times.instant(earliest));
    probe.deletes = new Probe.Deletes(coverage, records.findValuesAsText("id"));
  }

  private void sampleAlone(Probe probe) {
    try {
      soap.queryAll(
          probe.object(),
          probe.soql(),
          requireNonNull(probe.query).fieldNames(),
          values -> probe.sampled(values[0]));
      probe.succeeded();
    } catch (SalesforceFailure e) {
      if (e.scope() == Failure.Scope.RUN || (e.isTransient() && !probe.needsSecondAnswer())) {
        throw e;
      }
      probe.failed(e);
    }
  }

  /**
   * Keeps only what the prober reads of a composite reply. A changed describe, or a long delete
   * log, can have megabytes.
   */
  private static final class ReplyFilter extends TokenFilter {
    private static final Set<String> NAMES =
        Set.of(
            "compositeResponse",
            "referenceId",
            "httpStatusCode",
            "body",
            "errorCode",
            "message",
            "totalSize",
            "records",
            "Id",
            "deletedRecords",
            "id",
            "earliestDateAvailable");

    static JsonNode read(Reply reply) throws IOException {
      return Json.parse(reply, new ReplyFilter());
    }

    @Override
    public @Nullable TokenFilter includeProperty(String name) {
      return NAMES.contains(name) ? this : null;
    }

    /** Keeps one Id beyond the limit, so that a log that is too long can be recognized. */
    @Override
    public @Nullable TokenFilter includeElement(int index) {
      return index <= MOST_IDS_KEPT ? this : null;
    }

    @Override
    public boolean includeEmptyArray(boolean contentsFiltered) {
      return true;
    }

    @Override
    public boolean includeEmptyObject(boolean contentsFiltered) {
      return true;
    }
  }
}
