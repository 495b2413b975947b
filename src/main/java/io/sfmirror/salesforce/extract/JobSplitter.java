package io.sfmirror.salesforce.extract;

import com.fasterxml.jackson.databind.JsonNode;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.IdRange;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.extract.EvenRanges.Segment;
import io.sfmirror.salesforce.http.CallLog;
import io.sfmirror.salesforce.http.Http;
import io.sfmirror.salesforce.http.Json;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import io.sfmirror.threads.Workers;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Decides into how many Bulk jobs a read is split, and asks Salesforce where its rows lie, so that
 * {@link EvenRanges} can give each job a range of Ids. Splitting only saves time, so whatever
 * Salesforce refuses here just leads to fewer jobs.
 */
public final class JobSplitter {
  private static final Logger LOG = LoggerFactory.getLogger(JobSplitter.class);
  // Rows with fewer fields download faster, so a job needs more of them to pay for its calls.
  private static final int USUAL_FIELDS = 40;
  // When few calls are left, they are better spent on rows than on further jobs.
  private static final int CALLS_TO_SPLIT = 300;
  // Other integrations, and reads that are not split, need jobs too.
  private static final int PERCENT_OF_JOBS_KEPT = 20;
  // Another round of counting takes about a second, as does downloading a fifth of the smallest
  // job.
  // So a smaller imbalance is not worth a round.
  private static final int NEGLIGIBLE_DIVISOR = 5;

  private final ApiCalls calls;

  private final Query query;
  private final int largeExtract;

  JobSplitter(ApiCalls calls, Query query, int largeExtract) {
    this.calls = calls;

    this.query = query;
    this.largeExtract = largeExtract;
  }

  /** How many jobs a read of this size gets, while the org has calls and jobs to spare. */
  public static int jobsFor(long rows, int fields, int largeExtract, int connections) {
    return (int) Math.max(1, Math.min(connections, rows / smallestJob(fields, largeExtract)));
  }

  static boolean hasCallsForSeveralJobs(ApiCalls calls) {
    return calls.shared().usage().callsLeft() >= CALLS_TO_SPLIT;
  }

  private static long smallestJob(int fields, int largeExtract) {
    return Math.max(1, (long) largeExtract * USUAL_FIELDS / Math.min(fields, USUAL_FIELDS));
  }

  /** The last Id of each range but the last. None if the read is one job. */
  List<String> bounds(long expectedRows) {
    int wanted =
        jobsFor(
            expectedRows,
            query.fields().size(),
            largeExtract,
            calls.shared().limit().connections());
    if (wanted < 2 || !hasCallsForSeveralJobs(calls) || !query.fields().get(0).filterable()) {
      return List.of();
    }

    boolean isCountable = expectedRows != Probe.TOO_MANY_TO_COUNT;
    List<IdRange> whole = List.of(new IdRange(query.afterId(), query.upToId()));
    List<JsonNode> answers =
        ask(isCountable ? List.of("limits", countResource(whole.get(0))) : List.of("limits"));
    int jobs = (int) Math.min(wanted, spareJobs(answers.get(0)));
    if (jobs < 2) {
      return List.of();
    }

    List<Segment> counted = isCountable ? counted(answers.subList(1, 2)).orElse(null) : null;
    long negligible = smallestJob(query.fields().size(), largeExtract) / NEGLIGIBLE_DIVISOR;
    return counted != null
        ? new EvenRanges(jobs, negligible).bounds(counted, this::count)
        : new EvenRanges(jobs, 0).bounds(estimate(whole).orElse(List.of()), this::estimate);
  }

  /** The limits need a permission. Without it, a spent quota shows when a job is refused. */
  private static long spareJobs(JsonNode limits) {
    JsonNode quota = limits.path("DailyBulkV2QueryJobs");
    return quota.has("Remaining")
        ? quota.path("Remaining").asLong() - quota.path("Max").asLong() * PERCENT_OF_JOBS_KEPT / 100
        : Long.MAX_VALUE;
  }

  private Optional<List<Segment>> count(List<IdRange> ranges) {
    return counted(ask(ranges.stream().map(this::countResource).toList()));
  }

  private String countResource(IdRange range) {
    return resource(query.between(range.after(), range.upTo()).countAndEdgesSoql());
  }

  private static Optional<List<Segment>> counted(List<JsonNode> answers) {
    List<Segment> segments = new ArrayList<>();
    for (JsonNode answer : answers) {
      JsonNode row = answer.at("/records/0");
      long rows = row.path("expr0").asLong(-1);
      String first = row.path("expr1").asText();
      String last = row.path("expr2").asText();
      if (rows > 0 && areInOrder(first, last)) {
        segments.add(new Segment(first, last, (double) rows));
      } else if (rows != 0) {
        return Optional.empty();
      }
    }
    return Optional.of(segments);
  }

  /**
   * For rows that Salesforce will not count. The index on Id still gives each range's lowest and
   * highest Id at once, and the distance between the two stands in for the number of rows.
   */
  private Optional<List<Segment>> estimate(List<IdRange> ranges) {
    List<JsonNode> answers =
        ask(
            ranges.stream()
                .map(range -> query.between(range.after(), range.upTo()))
                .flatMap(piece -> Stream.of(piece.edgeSoql("ASC"), piece.edgeSoql("DESC")))
                .map(JobSplitter::resource)
                .toList());

    List<Segment> segments = new ArrayList<>();
    for (int i = 0; i < answers.size(); i += 2) {
      String first = answers.get(i).at("/records/0/Id").asText();
      String last = answers.get(i + 1).at("/records/0/Id").asText();
      if (areInOrder(first, last)) {
        segments.add(new Segment(first, last, IdNumbers.distance(first, last).doubleValue() + 1));
      } else if (answers.get(i).path("totalSize").asLong(-1) != 0) {
        return Optional.empty();
      }
    }
    return Optional.of(segments);
  }

  private static boolean areInOrder(String first, String last) {
    return Ids.usable(first) && Ids.usable(last) && first.compareTo(last) <= 0;
  }

  private static String resource(String soql) {
    CallLog.soql(soql);
    return "queryAll?q=" + Http.encode(soql);
  }

  /** The answers in order. One that failed has none of the members that a good one has. */
  private List<JsonNode> ask(List<String> resources) {
    return Workers.map(
            "split-" + query.name(),
            calls.shared().limit().connections(),
            Batches.of(resources, Prober.QUERIES_PER_CALL),
            this::askInOneCall)
        .stream()
        .flatMap(List::stream)
        .toList();
  }

  private List<JsonNode> askInOneCall(List<String> resources) {
    CompositeCall call = new CompositeCall(new RestApi(calls.withoutRetries()));
    IntStream.range(0, resources.size()).forEach(i -> call.add("split" + i, resources.get(i)));
    JsonNode replies = Json.MAPPER.createObjectNode();
    try {
      replies = call.send(query.name(), Json::parse);
    } catch (SalesforceFailure e) {
      if (e.scope() == Failure.Scope.RUN) {
        throw e;
      }
      LOG.debug("{}: the search for even ranges ends, after: {}", query.name(), e.getMessage());
    }
    return IntStream.range(0, resources.size())
        .mapToObj(i -> "/split" + i + "/body")
        .map(replies::at)
        .toList();
  }
}
