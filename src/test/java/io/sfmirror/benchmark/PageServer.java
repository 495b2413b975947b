package io.sfmirror.benchmark;

import io.sfmirror.rows.Ids;
import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import io.sfmirror.simulator.ResultLinks;
import io.sfmirror.simulator.Simulator;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The simulator in a process of its own, answering for the benchmark's objects with rows that it
 * rendered beforehand. It prints its URL when it is ready, and then the sizes of the rows. After a
 * line of standard input it slows down to the realistic link. It ends with its standard input.
 */
public final class PageServer {
  static final int CHANGED_ROWS = 1000;
  static final int EDITED_ROWS = Benchmark.ROWS / 10;
  static final int TEXT_ROWS = 250;
  static final int TEXT_OBJECTS = 4;
  static final List<Integer> SMALL_SIZES = List.of(10_000, 20_000);

  // Real orgs cut a listed page by its size alone, at up to about this many bytes.
  private static final long LISTED_PAGE_BYTES = 870_000_000;
  private static final int CHANGE_SETS = 20;
  private static final Pattern OBJECT = Pattern.compile("(?:FROM |Locator>)(\\w+__c)(?:-(\\d+))?");

  /** The rows from one number up to another, in ascending order of Id. */
  private record Selection(
      PackedRows packed, IntFunction<String> idOf, boolean newestFirst, int from, int to) {
    int rows() {
      return to - from;
    }

    /** Those within the query's bounds on the Id. */
    Selection within(String soql) {
      int start = Math.max(from, firstAbove(soql, "Id > '(\\w+)'", from));
      int end = Math.min(to, firstAbove(soql, "Id <= '(\\w+)'", to));
      return new Selection(packed, idOf, newestFirst, start, Math.max(start, end));
    }

    private int firstAbove(String soql, String comparison, int otherwise) {
      Matcher bound = Pattern.compile(comparison).matcher(soql);
      if (!bound.find()) {
        return otherwise;
      }
      int low = from;
      int high = to;
      while (low < high) {
        int middle = (low + high) / 2;
        boolean isAbove =
            Ids.shortForm(idOf.apply(middle)).compareTo(Ids.shortForm(bound.group(1))) > 0;
        low = isAbove ? low : middle + 1;
        high = isAbove ? middle : high;
      }
      return low;
    }

    /** The offsets count in the order in which a job delivers the rows. */
    byte[] page(int start, int end) {
      int first = newestFirst ? Benchmark.ROWS - to : from;
      return packed.page(first + start, first + end);
    }

    int listedPageRows() {
      return (int) (LISTED_PAGE_BYTES / packed.bytesPerRow());
    }
  }

  private record Source(Selection all, List<byte[]> soap, int soapPage, Iterator<byte[]> changes) {}

  private final Org org = new Org(Instant::now);
  private final Instant start = org.now();
  private final Map<String, Source> sources = new HashMap<>();
  private final Map<String, Selection> jobs = new ConcurrentHashMap<>();
  // Sets of many changed rows. An object gets the next once a run has read its last.
  private final List<Selection> edits = new ArrayList<>();
  private final Map<String, Integer> editsRead = new ConcurrentHashMap<>();
  private final Set<String> editedInThisRun = ConcurrentHashMap.newKeySet();

  private PageServer() {}

  public static void main(String[] arguments) throws IOException {
    PageServer server = new PageServer();
    String sizes = server.addObjects(Benchmark.ROWS);

    try (Simulator simulator = new Simulator(server.org, 0)) {
      simulator.hook(server::handle);
      System.out.println(simulator.url());
      System.out.println(sizes);
      if (System.in.read() >= 0) {
        server.org.setNetwork(Benchmark.LINK);
        System.out.println("slow");
      }
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }

  private String addObjects(int rows) {
    int most = Math.max(rows, Collections.max(SMALL_SIZES));
    PackedRows ascending = new PackedRows(Rows.FIELDS, most, i -> Order.ASCENDING.rowAt(i, most));
    PackedRows newest = new PackedRows(Rows.FIELDS, rows, i -> Order.NEWEST_FIRST.rowAt(i, rows));
    for (String name : List.of(Order.ASCENDING.object, "Edited0__c", "Edited1__c")) {
      add(name, Rows.FIELDS, new Selection(ascending, Rows::id, false, 0, rows), false);
    }
    add(
        Order.NEWEST_FIRST.object,
        Rows.FIELDS,
        new Selection(newest, Rows::id, true, 0, rows),
        false);
    Map.of("Half__c", 2, "Fifth__c", 5, "Tenth__c", 10)
        .forEach(
            (name, share) ->
                add(
                    name,
                    Rows.FIELDS,
                    new Selection(ascending, Rows::id, false, 0, rows / share),
                    false));
    for (int size : SMALL_SIZES) {
      add(
          "Rows" + size + "__c",
          Rows.FIELDS,
          new Selection(ascending, Rows::id, false, 0, size),
          true);
    }
    PackedRows texts =
        new PackedRows(Rows.TEXT_FIELDS, TEXT_ROWS, i -> Rows.row(Rows.TEXT_FIELDS, i));
    for (int i = 0; i < TEXT_OBJECTS; i++) {
      add(
          "Texts" + i + "__c",
          Rows.TEXT_FIELDS,
          new Selection(texts, Rows::id, false, 0, TEXT_ROWS),
          true);
    }
    IntStream.range(0, Benchmark.RUNS).forEach(this::addEdits);
    org.advance(Duration.ofDays(-1));
    org.define(WholeOrg.madeUp("Idle__c", 80)).insert(Map.of());
    org.advance(Duration.ofDays(1));

    return "Bytes of CSV a row: %d ascending (%d packed), %d newest first."
        .formatted(ascending.bytesPerRow(), ascending.packedBytesPerRow(), newest.bytesPerRow());
  }

  private void add(String name, List<String> fields, Selection all, boolean overSoapToo) {
    org.define(Describes.bare(name, "a00", fields.toArray(String[]::new)));
    int rows = all.rows();
    int soapPage = fields == Rows.TEXT_FIELDS ? 200 : 2000;
    List<byte[]> soap =
        IntStream.iterate(0, from -> overSoapToo && from < rows, from -> from + soapPage)
            .mapToObj(
                from ->
                    SoapPages.soap(
                        name,
                        fields,
                        from,
                        Math.min(rows, from + soapPage),
                        rows,
                        i -> Rows.row(fields, i)))
            .toList();

    // Each set changes other rows, spread over the whole table.
    List<byte[]> changes = new ArrayList<>();
    for (int set = 0; name.equals(Order.ASCENDING.object) && set < CHANGE_SETS; set++) {
      int offset = set * 7;
      Instant stamp = start.plusSeconds(set);
      IntFunction<String[]> row =
          i -> Rows.row(fields, (i * (rows / CHANGED_ROWS) + offset) % rows, stamp);
      changes.add(SoapPages.soap(name, fields, 0, CHANGED_ROWS, CHANGED_ROWS, row));
    }
    sources.put(name, new Source(all, soap, soapPage, changes.iterator()));
  }

  /** Each set changes another tenth of the rows. */
  private void addEdits(int set) {
    IntFunction<String[]> row = i -> Rows.row(Rows.FIELDS, i * 10 + set, start.plusSeconds(set));
    PackedRows packed = new PackedRows(Rows.FIELDS, EDITED_ROWS, row);
    edits.add(new Selection(packed, i -> Rows.id(i * 10 + set), false, 0, EDITED_ROWS));
  }

  private Response handle(Request request, Supplier<EditableResponse> normal) {
    if (request.operation().equals("token")) {
      editedInThisRun.forEach(object -> editsRead.merge(object, 1, Integer::sum));
      editedInThisRun.clear();
    }
    Selection job = jobs.get(request.uri().getPath().replaceFirst(".*/jobs/query/(\\w+).*", "$1"));
    if (job != null) {
      return answerForJob(job, request, normal);
    }

    String soql = request.soql();
    Matcher named = OBJECT.matcher(soql + request.body());
    Source source = named.find() ? sources.get(named.group(1)) : null;
    if (source == null) {
      return normal.get();
    }
    String object = named.group(1);
    boolean asksForChanges = soql.contains("SystemModstamp >=");
    boolean hasEdits = asksForChanges && object.startsWith("Edited");
    Selection selection =
        (hasEdits ? edits.get(editsRead.getOrDefault(object, 0) % edits.size()) : source.all)
            .within(soql);
    switch (request.operation()) {
      case "bulk.create":
        Response created = normal.get();
        jobs.put(created.text().replaceFirst(".*\"id\":\"(\\w+)\".*", "$1"), selection);
        if (hasEdits) {
          editedInThisRun.add(object);
        }
        return created;
      case "rest.query":
        if (soql.contains("MIN(Id)")) {
          return countAndEdges(selection);
        }
        return soql.contains("COUNT()")
            ? records(asksForChanges && !hasEdits ? CHANGED_ROWS : selection.rows(), "")
            : normal.get();
      case "queryAll":
        return packed("text/xml", asksForChanges ? source.changes.next() : source.soap.get(0));
      case "queryMore":
        return packed(
            "text/xml", source.soap.get(Integer.parseInt(named.group(2)) / source.soapPage));
      default:
        return normal.get();
    }
  }

  private static Response answerForJob(
      Selection job, Request request, Supplier<EditableResponse> normal) {
    int from = Integer.parseInt(request.parameters().getOrDefault("locator", "0"));
    switch (request.operation()) {
      case "bulk.status":
        return normal
            .get()
            .edited(json -> json.replace("Processed\":0", "Processed\":" + job.rows()));
      case "bulk.resultPages":
        return ResultLinks.reply(
            request,
            IntStream.iterate(from, row -> row < job.rows(), row -> row + job.listedPageRows())
                .mapToObj(String::valueOf)
                .toList());
      case "bulk.results":
        int most =
            Integer.parseInt(request.parameters().getOrDefault("maxRecords", "" + job.rows()));
        int to = Math.min(job.rows(), from + Math.min(most, job.listedPageRows()));
        return packed("text/csv", job.page(from, to))
            .header("Sforce-NumberOfRecords", "" + (to - from))
            .header("Sforce-Locator", to == job.rows() ? "null" : "" + to);
      default:
        return normal.get();
    }
  }

  private static Response countAndEdges(Selection rows) {
    return records(
        1,
        rows.rows() == 0
            ? "{\"expr0\":0,\"expr1\":null,\"expr2\":null}"
            : "{\"expr0\":%d,\"expr1\":\"%s\",\"expr2\":\"%s\"}"
                .formatted(rows.rows(), rows.idOf.apply(rows.from), rows.idOf.apply(rows.to - 1)));
  }

  private static Response records(int size, String records) {
    return Response.json(
        200, "{\"totalSize\":" + size + ",\"done\":true,\"records\":[" + records + "]}");
  }

  private static Response packed(String type, byte[] body) {
    return new Response(200, type, body).header("Content-Encoding", "gzip");
  }
}
