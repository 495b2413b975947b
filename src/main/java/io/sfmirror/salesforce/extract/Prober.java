package io.sfmirror.salesforce.extract;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import io.sfmirror.config.Times;
import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.Connections;
import io.sfmirror.salesforce.api.DeleteLogCoverage;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.http.CallLog;
import io.sfmirror.salesforce.http.Http;
import io.sfmirror.salesforce.http.Json;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.threads.Threads;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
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

  // Every object waits for the probes, so one slow count must not hold them up for long.
  private static final Duration LONGEST_WAIT = Duration.ofSeconds(10);
  // For each connection, as one slow moment delays all the calls that are under way.
  private static final int MOST_SLOW_CALLS = 3;
  private static final int NOT_MODIFIED = 304;

  // Not RFC_1123_DATE_TIME, which writes the first nine days of a month with one digit.
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss 'GMT'", Locale.US)
          .withZone(ZoneOffset.UTC);

  private final Connections connections;
  private final RestApi rest;
  private final SoapApi soap;
  private final DeleteLogs logs;
  private final AtomicInteger slowCalls = new AtomicInteger();
  private volatile boolean compositeIsRefused;

  public Prober(ApiCalls calls, Instant now) {
    this.connections = calls.link().connections();
    this.rest = new RestApi(calls);
    this.soap = new SoapApi(calls);
    this.logs = new DeleteLogs(soap, now);
  }

  public void answer(List<Probe> probes) {
    askOnce(probes);
    askOnce(probes.stream().filter(Probe::needsSecondAnswer).toList());
    // REST sends some lasting refusals as HTTP 500, like an outage. SOAP's code tells them apart.
    probes.stream().filter(Probe::needsSecondAnswer).forEach(this::sampleAlone);
  }

  private void askOnce(List<Probe> probes) {
    connections.forEachBatch(
        "probe",
        probes,
        QUERIES_PER_CALL,
        batch -> {
          if (!askTogether(batch)) {
            batch.stream().filter(probe -> probe.sample).forEach(this::sampleAlone);
          }
        });
  }

  /** False if the objects have to ask for themselves. */
  private boolean askTogether(List<Probe> batch) {
    if (compositeIsRefused || slowCalls.get() >= MOST_SLOW_CALLS * connections.most()) {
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
    ObjectNode request = Json.MAPPER.createObjectNode().put("allOrNone", false);
    ArrayNode parts = request.putArray("compositeRequest");
    for (int i = 0; i < batch.size(); i++) {
      Probe probe = batch.get(i);
      if (probe.ifModifiedSince != null) {
        add(parts, "describe" + i, "sobjects/" + probe.object() + "/describe")
            .putObject("httpHeaders")
            .put("If-Modified-Since", HTTP_DATE.format(probe.ifModifiedSince));
      }
      if (probe.deletedSince != null) {
        String period =
            "?start="
                + Http.encode(logs.start(probe.deletedSince))
                + "&end="
                + Http.encode(logs.end());
        add(parts, "deleted" + i, "sobjects/" + probe.object() + "/deleted/" + period);
      }
      if (probe.query != null) {
        CallLog.soql(probe.soql());
        add(parts, "query" + i, "queryAll?q=" + Http.encode(probe.soql()));
      }
    }
    JsonNode answer =
        Threads.within(
                LONGEST_WAIT,
                "probe",
                () ->
                    rest.json(
                        "Probing for changes",
                        "POST",
                        "composite",
                        request,
                        ProbeReplyFilter::read))
            .orElse(null);
    if (answer == null) {
      slowCalls.incrementAndGet();
      LOG.info(
          "Salesforce is slow to count {}; each asks for itself",
          batch.stream().map(probe -> probe.object()).toList());
      return false;
    }
    Map<String, JsonNode> replies = new HashMap<>();
    answer
        .path("compositeResponse")
        .forEach(reply -> replies.put(reply.path("referenceId").asText(), reply));
    for (int i = 0; i < batch.size(); i++) {
      batch.get(i).describeIsUnchanged =
          replies.getOrDefault("describe" + i, request.missingNode()).path("httpStatusCode").asInt()
              == NOT_MODIFIED;
      if (batch.get(i).query != null) {
        takeQuery(batch.get(i), replies.getOrDefault("query" + i, request.missingNode()));
      }
      takeDeletes(batch.get(i), replies.getOrDefault("deleted" + i, request.missingNode()));
    }
    return true;
  }

  private ObjectNode add(ArrayNode parts, String reference, String resource) {
    return parts
        .addObject()
        .put("method", "GET")
        .put("url", rest.path(resource))
        .put("referenceId", reference);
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
    probe.deletes =
        new Probe.Deletes(
            DeleteLogCoverage.of(
                logs.start(probe.deletedSince), time(body.path("earliestDateAvailable"))),
            records.findValuesAsText("id"));
  }

  private static @Nullable Instant time(JsonNode text) {
    return text.isTextual() ? Times.instant(text.asText()) : null;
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
}
