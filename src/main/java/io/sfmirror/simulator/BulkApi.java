package io.sfmirror.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * Bulk API 2.0 query jobs. A job is complete from its second poll on, once the link's job time has
 * passed.
 */
class BulkApi {
  private static final int FIRST_VERSION = 47;
  private static final int FIRST_WITH_COLUMNS_AS_SELECTED = 50;
  private static final Duration LIFE = Duration.ofDays(7);

  final class Job {
    private final String id = RecordIds.make("750", count++);
    private final Select select;
    private final int version;
    private final Instant created;
    private int polls;
    private boolean aborted;

    Job(Select select, int version, Instant created) {
      this.select = select;
      this.version = version;
      this.created = created;
    }

    String state() {
      if (aborted) {
        return "Aborted";
      }
      return isComplete() ? "JobComplete" : polls == 0 ? "UploadComplete" : "InProgress";
    }

    ObjectNode toJson() {
      return Response.JSON.createObjectNode().put("id", id).put("state", state());
    }

    boolean isComplete() {
      return polls >= 2 && !aborted && hasRun(select, created);
    }

    boolean isRunning() {
      return !aborted && !isComplete();
    }
  }

  private final SimulatedOrg org;
  final Map<String, Job> jobs = new LinkedHashMap<>();
  private long count;

  BulkApi(SimulatedOrg org) {
    this.org = org;
  }

  Response create(Request request) {
    String operation = Response.parse(request.body()).path("operation").asText();
    if (request.apiVersion() < FIRST_VERSION) {
      throw Refusal.notFound();
    }
    if (!operation.matches("query|queryAll")
        || !request.headers().getOrDefault("content-type", "").startsWith("application/json")) {
      throw new Refusal("INVALIDJOB", "Invalid job operation or content type");
    }
    Select select = Select.run(org, request, operation.equals("queryAll"));
    requireSupported(select);
    org.spendBulkJob();
    Job job = new Job(select, request.apiVersion(), org.now());
    jobs.put(job.id, job);
    return Response.json(
        job.toJson().put("operation", operation).put("object", select.object().name()));
  }

  void requireSupported(Select select) {
    if (select.fields().isEmpty()) {
      throw new Refusal("API_ERROR", "Aggregate Relationships not supported in Bulk Query");
    }
    if (select.hasType("base64")) {
      throw new Refusal(
          "API_ERROR", "Blob field not supported in Bulk V2 Query with CSV content type");
    }
  }

  boolean hasRun(Select select, Instant created) {
    return !org.now().isBefore(created.plus(org.link().jobTime()));
  }

  Response status(Request request) {
    Job job = job(request);
    job.polls++;
    int processed = job.isComplete() ? job.select.rows().size() : 0;
    return Response.json(
        job.toJson()
            .put("createdDate", RestApi.stamp(job.created))
            .put("numberRecordsProcessed", processed));
  }

  Response results(Request request) {
    Job job = readableJob(request);
    List<Map<String, String>> rows = job.select.rows();
    int start = offset(request);
    String maxRecords = request.parameters().get("maxRecords");
    int end = pageEnd(job, start, maxRecords == null ? rows.size() : unevenly(start, maxRecords));
    List<Map<String, String>> page = job.select.object().asSent(rows.subList(start, end));
    return new Response(200, "text/csv", csv(job, page).getBytes(UTF_8))
        .header("Sforce-NumberOfRecords", String.valueOf(page.size()))
        .header("Sforce-Locator", end == rows.size() ? "null" : locator(end));
  }

  Response resultPages(Request request) {
    Job job = readableJob(request);
    List<String> rest = new ArrayList<>();
    for (int start = offset(request);
        start < job.select.rows().size();
        start = pageEnd(job, start, job.select.rows().size())) {
      rest.add(locator(start));
    }
    return ResultLinks.reply(request, rest);
  }

  /** Pages are uneven, yet the same each time that a locator is read. */
  private int unevenly(int start, String maxRecords) {
    int largest = Math.min(Integer.parseInt(maxRecords), org.pageSize());
    return largest - new Random(start).nextInt(largest / 2 + 1);
  }

  /** A page ends with the row that fills it. Listed pages have no other limit than that size. */
  private int pageEnd(Job job, int start, int mostRows) {
    List<Map<String, String>> rows = job.select.rows();
    int end = start;
    long bytes = 0;
    while (end < rows.size() && end - start < mostRows && bytes < org.bulkPageBytes()) {
      bytes += line(job.select.fields(), rows.get(end++)).getBytes(UTF_8).length;
    }
    return end;
  }

  private static String locator(int offset) {
    return Base64.getUrlEncoder()
        .withoutPadding()
        .encodeToString(String.valueOf(offset).getBytes(UTF_8));
  }

  private static int offset(Request request) {
    String locator = request.parameters().getOrDefault("locator", locator(0));
    String offset =
        locator.equals("null") ? "" : new String(Base64.getUrlDecoder().decode(locator), UTF_8);
    if (!offset.matches("\\d+")) {
      throw new Refusal("INVALID_QUERY_LOCATOR", "Invalid locator: " + locator);
    }
    return Integer.parseInt(offset);
  }

  Response abort(Request request) {
    Job job = job(request);
    if (!Response.parse(request.body()).path("state").asText().equals("Aborted")
        || !job.isRunning()) {
      throw new Refusal("INVALIDJOBSTATE", "Only a job that is running can be aborted");
    }
    job.aborted = true;
    return Response.json(job.toJson());
  }

  Response delete(Request request) {
    Job job = job(request);
    if (job.isRunning()) {
      throw new Refusal("API_ERROR", "The job is still running");
    }
    jobs.values().remove(job);
    return Response.json(204, "");
  }

  private static String csv(Job job, List<Map<String, String>> rows) {
    if (rows.isEmpty()) {
      return "";
    }
    Select select = job.select;
    List<JsonNode> columns = new ArrayList<>(select.fields());
    if (job.version < FIRST_WITH_COLUMNS_AS_SELECTED) {
      columns.sort(Comparator.comparing(field -> field.path("name").asText()));
    }
    StringBuilder csv = new StringBuilder();
    csv.append(
        columns.stream()
            .map(field -> field.path("name").toString())
            .collect(joining(",", "", "\n")));
    rows.forEach(row -> csv.append(line(columns, row)));
    return csv.toString();
  }

  private static String line(List<JsonNode> columns, Map<String, String> row) {
    StringBuilder csv = new StringBuilder();
    for (JsonNode field : columns) {
      String value = requireNonNullElse(row.get(field.path("name").asText()), "");
      // Spellings that only Bulk uses.
      String spelled =
          switch (field.path("type").asText()) {
            case "datetime" -> value.replace("Z", "+0000");
            case "int" -> value.matches("-?\\d+") ? value + ".0" : value;
            default -> value;
          };
      csv.append('"').append(spelled.replace("\"", "\"\"")).append("\",");
    }
    csv.setCharAt(csv.length() - 1, '\n');
    return csv.toString();
  }

  private Job readableJob(Request request) {
    Job job = job(request);
    if (!job.isComplete()) {
      throw new Refusal("API_ERROR", "The job is not complete");
    }
    if (request.apiVersion() != job.version) {
      throw new Refusal(
          "CONFLICT", "Results must be read with the API version that created the job");
    }
    return job;
  }

  private Job job(Request request) {
    jobs.values().removeIf(job -> job.created.plus(LIFE).isBefore(org.now()));
    Job job = jobs.get(request.segmentAfter("query"));
    if (job == null) {
      throw Refusal.notFound();
    }
    return job;
  }
}
