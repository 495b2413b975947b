package io.sfmirror.benchmark;

import io.sfmirror.simulator.Describes;
import io.sfmirror.simulator.EditableResponse;
import io.sfmirror.simulator.Org;
import io.sfmirror.simulator.Request;
import io.sfmirror.simulator.Response;
import io.sfmirror.simulator.ResultLinks;
import io.sfmirror.simulator.Simulator;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.IntFunction;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * The simulator in a process of its own, answering for the benchmark's objects with pages that it
 * rendered beforehand. It prints its URL when it is ready. After a line of standard input it slows
 * down to the realistic link, and prints the packed size of Half__c. It ends with its standard
 * input.
 */
public final class PageServer {
  static final int CHANGED_ROWS = 1000;
  static final int EDITED_ROWS = Benchmark.ROWS / 10;
  static final int TEXT_ROWS = 250;
  static final int TEXT_OBJECTS = 4;
  static final List<Integer> SIZES_AROUND_BULK = List.of(5000, 10_000, 20_000, 40_000);

  private record Source(
      int rows,
      List<byte[]> bulk,
      int bulkPage,
      List<byte[]> soap,
      int soapPage,
      Iterator<byte[]> changes) {}

  private final Map<String, Source> sources = new HashMap<>();
  private final Map<String, Source> jobs = new ConcurrentHashMap<>();

  // Bulk pages of many changed rows, and how many of those sets each object has been sent.
  private final List<Source> edits = new ArrayList<>();
  private final Map<String, Integer> editsSent = new ConcurrentHashMap<>();

  private PageServer() {}

  /** Takes the number of rows, and of sets of changes. */
  public static void main(String[] arguments) throws IOException {
    int rows = Integer.parseInt(arguments[0]);
    int changeSets = Integer.parseInt(arguments[1]);
    Org org = new Org(Instant::now);
    PageServer server = new PageServer();
    server.add(org, "Large__c", Rows.FIELDS, rows, changeSets);
    server.add(org, "Small__c", Rows.FIELDS, rows / 10, changeSets);
    server.add(org, "Half__c", Rows.FIELDS, rows / 2, 0);
    SIZES_AROUND_BULK.forEach(size -> server.add(org, "Rows" + size + "__c", Rows.FIELDS, size, 0));
    for (int i = 0; i < TEXT_OBJECTS; i++) {
      server.add(org, "Texts" + i + "__c", Rows.TEXT_FIELDS, TEXT_ROWS, 0);
    }
    server.addEdited(org, rows);
    try (Simulator simulator = new Simulator(org, 0)) {
      simulator.logins().allowPassword("benchmark");
      simulator.hook(server::handle);
      System.out.println(simulator.url());
      if (System.in.read() >= 0) {
        org.setNetwork(Benchmark.LINK);
        System.out.println(
            server.sources.get("Half__c").bulk.stream().mapToLong(page -> page.length).sum());
      }
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }

  private void add(Org org, String name, List<String> fields, int rows, int changeSets) {
    org.define(Describes.bare(name, "a00", fields.toArray(String[]::new)));
    int bulkPage = 25_000;
    int soapPage = fields == Rows.TEXT_FIELDS ? 200 : 2000;
    IntFunction<String[]> row = i -> Rows.row(fields, i);
    // Each set changes other rows, spread over the whole table.
    Instant now = org.now();
    List<byte[]> changes =
        IntStream.range(0, changeSets)
            .mapToObj(
                set ->
                    Pages.soap(
                        name,
                        fields,
                        0,
                        CHANGED_ROWS,
                        CHANGED_ROWS,
                        i ->
                            Rows.row(
                                fields,
                                (i * (rows / CHANGED_ROWS) + set * 7) % rows,
                                now.plusSeconds(set))))
            .toList();
    sources.put(
        name,
        new Source(
            rows,
            starts(rows, bulkPage)
                .mapToObj(from -> Pages.csv(fields, from, Math.min(rows, from + bulkPage), row))
                .toList(),
            bulkPage,
            starts(name.equals("Half__c") ? 0 : rows, soapPage)
                .mapToObj(
                    from ->
                        Pages.soap(name, fields, from, Math.min(rows, from + soapPage), rows, row))
                .toList(),
            soapPage,
            changes.iterator()));
  }

  /** Two copies of the large object, of which a tenth changes at a time. */
  private void addEdited(Org org, int rows) {
    Source large = sources.get("Large__c");
    for (String name : List.of("Edited0__c", "Edited1__c")) {
      org.define(Describes.bare(name, "a00", Rows.FIELDS.toArray(String[]::new)));
      sources.put(name, large);
    }
    for (int set = 0; set < Benchmark.RUNS; set++) {
      int offset = set;
      Instant stamp = org.now().plusSeconds(set);
      IntFunction<String[]> row =
          i -> Rows.row(Rows.FIELDS, (i * (rows / EDITED_ROWS) + offset) % rows, stamp);
      List<byte[]> pages =
          starts(EDITED_ROWS, large.bulkPage)
              .mapToObj(
                  from ->
                      Pages.csv(
                          Rows.FIELDS, from, Math.min(EDITED_ROWS, from + large.bulkPage), row))
              .toList();
      edits.add(new Source(EDITED_ROWS, pages, large.bulkPage, List.of(), 0, null));
    }
  }

  private Source nextEdits(String object) {
    return edits.get((editsSent.merge(object, 1, Integer::sum) - 1) % edits.size());
  }

  private static IntStream starts(int rows, int page) {
    return IntStream.range(0, (rows + page - 1) / page).parallel().map(i -> i * page);
  }

  private Response handle(Request request, Supplier<EditableResponse> normal) {
    Matcher named =
        Pattern.compile(
                "(?:FROM"
                    + " |Locator>)((?:Large|Small|Half|Edited\\d|Rows\\d+|Texts\\d)__c)(?:-(\\d+))?")
            .matcher(request.soql() + request.body());
    Source source = named.find() ? sources.get(named.group(1)) : null;
    boolean changes = request.soql().contains("SystemModstamp >=");
    boolean isEdited = changes && source != null && named.group(1).startsWith("Edited");
    int changedRows = isEdited ? EDITED_ROWS : CHANGED_ROWS;
    Source job = jobs.get(request.uri().getPath().replaceFirst(".*/jobs/query/(\\w+).*", "$1"));
    switch (request.operation()) {
      case "bulk.create":
        Response created = normal.get();
        jobs.put(
            created.text().replaceFirst(".*\"id\":\"(\\w+)\".*", "$1"),
            isEdited ? nextEdits(named.group(1)) : source);
        return created;
      case "bulk.status":
        return normal
            .get()
            .edited(json -> json.replace("Processed\":0", "Processed\":" + job.rows));
      case "bulk.resultPages":
        int first = Integer.parseInt(request.parameters().getOrDefault("locator", "0"));
        return ResultLinks.reply(
            request,
            IntStream.iterate(first, row -> row < job.rows, row -> row + job.bulkPage)
                .mapToObj(String::valueOf)
                .toList());
      case "bulk.results":
        int from = Integer.parseInt(request.parameters().getOrDefault("locator", "0"));
        int to = Math.min(job.rows, from + job.bulkPage);
        return packed("text/csv", job.bulk.get(from / job.bulkPage))
            .header("Sforce-NumberOfRecords", "" + (to - from))
            .header("Sforce-Locator", to == job.rows ? "null" : "" + to);
      case "rest.query":
        return source == null || !request.soql().contains("COUNT()")
            ? normal.get()
            : Response.json(
                200,
                "{\"totalSize\":"
                    + (changes ? changedRows : source.rows)
                    + ",\"done\":true,\"records\":[]}");
      case "queryAll":
        return source == null
            ? normal.get()
            : packed("text/xml", changes ? source.changes.next() : source.soap.get(0));
      case "queryMore":
        return packed(
            "text/xml", source.soap.get(Integer.parseInt(named.group(2)) / source.soapPage));
      default:
        return normal.get();
    }
  }

  private static Response packed(String type, byte[] body) {
    return new Response(200, type, body).header("Content-Encoding", "gzip");
  }
}
