package io.sfmirror.simulator;

import static java.util.stream.Collectors.toMap;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.net.URI;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** The REST resources that a replicator needs. */
class RestApi {
  private static final int MOST_PARTS = 25;
  private static final int MOST_QUERIES = 5;
  private static final DateTimeFormatter HTTP_DATE =
      DateTimeFormatter.ofPattern("EEE, dd MMM yyyy HH:mm:ss z", Locale.US);

  private final SimulatedOrg org;
  private final BulkApi bulk;

  RestApi(SimulatedOrg org, BulkApi bulk) {
    this.org = org;
    this.bulk = bulk;
  }

  Response handle(Request request) {
    synchronized (org) {
      return switch (request.operation()) {
        case "rest.query" -> query(request);
        case "rest.deleted" -> deleted(request);
        case "rest.describe" -> describe(request);
        case "rest.body" -> body(request);
        case "rest.limits" -> limits();
        case "tooling.query" -> channelMembers(request);
        case "rest.recordCount" -> recordCount();
        case "bulk.create" -> bulk.create(request);
        case "bulk.status" -> bulk.status(request);
        case "bulk.results" -> bulk.results(request);
        case "bulk.resultPages" -> bulk.resultPages(request);
        case "bulk.abort" -> bulk.abort(request);
        case "bulk.delete" -> bulk.delete(request);
        default -> throw Refusal.notFound();
      };
    }
  }

  Response composite(Request request, Function<Request, Response> dispatch) {
    JsonNode calls = Response.parse(request.body()).path("compositeRequest");
    Map<String, Request> parts = new LinkedHashMap<>();
    for (JsonNode call : calls) {
      Request part =
          new Request(
              call.path("method").asText(),
              URI.create(call.path("url").asText()),
              headersOf(call),
              "");
      String reference = call.path("referenceId").asText();
      if (!reference.matches("\\p{Alnum}\\w*") || parts.put(reference, part) != null) {
        throw new Refusal("JSON_PARSER_ERROR", "Invalid or duplicate referenceId: " + reference);
      }
    }
    if (parts.size() > MOST_PARTS
        || parts.values().stream().filter(part -> part.operation().equals("rest.query")).count()
            > MOST_QUERIES) {
      throw new Refusal(
          "LIMIT_EXCEEDED", "A composite request can have 25 subrequests, of which 5 are queries");
    }
    ArrayNode replies = Response.JSON.createArrayNode();
    parts.forEach(
        (reference, part) -> {
          Response reply = dispatch.apply(part);
          ObjectNode node =
              replies
                  .addObject()
                  .set("body", reply.text().isEmpty() ? null : Response.parse(reply.text()));
          node.putObject("httpHeaders");
          node.put("httpStatusCode", reply.status()).put("referenceId", reference);
        });
    return Response.json(Map.of("compositeResponse", replies));
  }

  private static Map<String, String> headersOf(JsonNode call) {
    return call.path("httpHeaders").properties().stream()
        .collect(
            toMap(
                header -> header.getKey().toLowerCase(Locale.ROOT),
                header -> header.getValue().asText()));
  }

  private Response describe(Request request) {
    SimulatedObject object =
        org.objects().stream()
            .filter(known -> known.name().equalsIgnoreCase(request.segmentAfter("sobjects")))
            .findFirst()
            .orElseThrow(Refusal::notFound);
    if (!isModifiedSince(object, request.headers().getOrDefault("if-modified-since", ""))) {
      return Response.json(304, "");
    }
    ObjectNode describe = Response.JSON.createObjectNode().setAll((ObjectNode) object.describe);
    describe.putArray("fields").addAll(object.fields());
    return Response.json(describe);
  }

  private Response body(Request request) {
    String object = request.segmentAfter("sobjects");
    String id = request.segmentAfter(object);
    FileBody body = org.object(object).body(RecordIds.normalize(id), request.segmentAfter(id));
    if (body == null) {
      throw Refusal.notFound();
    }
    return Response.file(body);
  }

  /** A date that is not in Salesforce's one format is ignored. */
  private static boolean isModifiedSince(SimulatedObject object, String date) {
    try {
      return object.describeModified().isAfter(HTTP_DATE.parse(date, Instant::from));
    } catch (DateTimeException e) {
      return true;
    }
  }

  /** Answers counts and queries that fit one page; longer ones are served over SOAP and Bulk. */
  private Response query(Request request) {
    Select select = Select.run(org, request, request.uri().getPath().contains("queryAll"));
    ObjectNode reply =
        Response.JSON.createObjectNode().put("totalSize", select.rows().size()).put("done", true);
    ArrayNode records = reply.putArray("records");
    if (!select.aggregates().isEmpty()) {
      records.add(select.aggregateResult());
      return Response.json(reply.put("totalSize", 1));
    }
    for (Map<String, String> row :
        select.fields().isEmpty()
            ? List.<Map<String, String>>of()
            : select.object().asSent(select.rows())) {
      if (records.size() == 2000) {
        throw new Refusal("EXCEEDED_ID_LIMIT", "The simulated org does not page REST queries");
      }
      ObjectNode record = records.addObject();
      record.putObject("attributes").put("type", select.object().name());
      for (JsonNode field : select.fields()) {
        String name = field.path("name").asText();
        record.put(name, row.get(name));
      }
    }
    return Response.json(reply);
  }

  private Response deleted(Request request) {
    DeleteLog.Answer answer =
        org.object(request.segmentAfter("sobjects"))
            .deleted(time(request, "start"), time(request, "end"));
    return Response.json(
        Map.of(
            "deletedRecords",
            answer.entries().stream()
                .map(entry -> Map.of("id", entry.id(), "deletedDate", stamp(entry.time())))
                .toList(),
            "earliestDateAvailable",
            stamp(answer.earliestDateAvailable()),
            "latestDateCovered",
            stamp(answer.latestDateCovered())));
  }

  private Response limits() {

    return Response.json(
        Map.of(
            "DailyApiRequests",
            Map.of("Max", org.apiLimit(), "Remaining", org.apiLimit() - org.apiCalls()),
            "DailyBulkV2QueryJobs",
            Map.of("Max", SimulatedOrg.DAILY_BULK_JOBS, "Remaining", org.bulkJobsLeft),
            "DailyDeliveredPlatformEvents",
            org.events().reportedLimit()));
  }

  /** Of the Tooling API, only the list of the objects that have Change Data Capture on. */
  private Response channelMembers(Request request) {
    if (!request
        .soql()
        .matches("SELECT SelectedEntity(, EventChannel)? FROM PlatformEventChannelMember")) {
      throw new Refusal("MALFORMED_QUERY", "The simulated org answers no other Tooling query");
    }
    ArrayNode members = Response.JSON.createArrayNode();
    for (String object : org.events().captured()) {
      members
          .addObject()
          .put("SelectedEntity", EventBus.eventName(object))
          .put("EventChannel", "ChangeEvents");
    }
    return Response.json(Map.of("totalSize", members.size(), "done", true, "records", members));
  }

  private Response recordCount() {
    ArrayNode counts = Response.JSON.createArrayNode();
    for (SimulatedObject object : org.objects()) {
      long count = object.rows().stream().filter(row -> !SimulatedObject.isDeleted(row)).count();
      if (count > 0 && !object.name().matches(".*(History|Share|Feed)")) {
        counts.addObject().put("count", count).put("name", object.name());
      }
    }
    return Response.json(Map.of("sObjects", counts));
  }

  private static Instant time(Request request, String name) {
    try {
      return OffsetDateTime.parse(request.parameters().getOrDefault(name, "")).toInstant();
    } catch (DateTimeException e) {
      throw new Refusal("INVALID_REPLICATION_DATE", name + " is not a valid date");
    }
  }

  static String stamp(Instant time) {
    return SimulatedObject.stamp(time).replace("Z", "+0000");
  }
}
