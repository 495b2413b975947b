package io.sfmirror.salesforce.extract;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.StringArrayHandler;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.http.Http;
import io.sfmirror.salesforce.http.Reply;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import io.sfmirror.text.Plural;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Iterator;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Streams the results of one Bulk job. Each row arrives once, even when a page is read again. */
public final class BulkReader {
  static final String CURSOR = "bulk:";
  // Larger pages are known to stall.
  public static final int PAGE_ROWS = 25_000;
  private static final int ATTEMPTS_AT_WHOLE_PAGE = 2;

  /**
   * Where a job's results go on. The locator is empty at the start.
   *
   * @param mayList false if its pages are to be read without asking for their list
   */
  record Position(String job, int version, boolean mayList, long rows, String locator) {
    private static final String UNLISTED = "/unlisted";

    static Position parse(String cursor) {
      String[] parts = cursor.substring(CURSOR.length()).split(":", 4);
      return new Position(
          parts[0],
          Integer.parseInt(parts[1].replace(UNLISTED, "")),
          !parts[1].endsWith(UNLISTED),
          Long.parseLong(parts[2]),
          parts[3]);
    }

    String cursor() {
      return CURSOR + job + ":" + version + (mayList ? "" : UNLISTED) + ":" + rows + ":" + locator;
    }
  }

  private final ApiCalls calls;
  private final Query query;
  private final RowSink sink;
  private final ResultPages pages;
  private final PageDownloads downloads;

  BulkReader(ApiCalls calls, Query query, RowSink sink, ResultPages pages) {
    this.calls = calls;
    this.query = query;
    this.sink = sink;
    this.pages = pages;
    this.downloads = new PageDownloads(calls, query.name(), sink::jobAdvanced);
  }

  /** Returns the number of rows that the job has delivered. */
  long read(Position start, long announced) {
    PagingGuard paging = new PagingGuard(announced);
    long rows = start.rows;
    String locator = start.locator.isEmpty() ? pages.first() : start.locator;
    try (downloads) {
      while (true) {
        Page page = new Page(start.job, locator);
        String nextInHeader = ApiCalls.retrying(calls.shared().retries(), query.name(), page::read);
        rows += page.delivered;
        locator = pages.next(locator, page.whole, nextInHeader, rows >= announced);
        if (locator.isEmpty()) {
          return rows;
        }
        paging.requireProgress(page.delivered, locator);
        sink.pageEnd(new Position(start.job, start.version, start.mayList, rows, locator).cursor());
      }
    }
  }

  /** One page, and how far the attempts at it have come. */
  private final class Page {
    private final String job;
    private final String locator;
    // Whether it is asked for as resultPages lists it, rather than with a limit on its rows.
    private boolean whole;
    private int attempts;
    private long delivered;
    private @Nullable String lastId;

    Page(String job, String locator) {
      this.job = job;
      this.locator = locator;
      this.whole = pages.isListed(locator);
    }

    /** Returns the locator that the reply names, which is empty if it names none. */
    String read() throws IOException {
      // A listed page can have any size. One that keeps failing is read in pieces instead.
      if (++attempts > ATTEMPTS_AT_WHOLE_PAGE && delivered == 0) {
        whole = false;
      }
      Stream<String> following =
          pages.listedAfter(locator).stream().map(next -> resource(next, true));
      try (Reply reply = downloads.open(resource(locator, whole), /* toFile= */ whole, following)) {
        String header = reply.header("Sforce-Locator");
        if (header == null) {
          throw SalesforceFailure.page(reply.status());
        }
        String nextInHeader = header.equals("null") ? "" : header;
        if (!nextInHeader.isEmpty() && !pages.isListed(nextInHeader)) {
          downloads.downloadAhead(Stream.of(resource(nextInHeader, false)));
        }
        long rows = parse(reply.body());
        long expected = reply.headers().firstValueAsLong("Sforce-NumberOfRecords").orElse(rows);
        if (rows < expected || rows < delivered) {
          throw SalesforceFailure.broken(
              "a page had " + rows + " of its " + Plural.of(expected, "row"), null);
        }
        return nextInHeader;
      }
    }

    private String resource(String page, boolean asListed) {
      String results = "jobs/query/" + job + "/results?";
      return asListed
          ? results + "locator=" + Http.encode(page)
          : results
              + "maxRecords="
              + PAGE_ROWS
              + (page.isEmpty() ? "" : "&locator=" + Http.encode(page));
    }

    private long parse(InputStream body) {
      // A one-column row with no value is an empty line, but that column is always the Id.
      Iterator<String[]> lines =
          CsvReader.builder()
              .allowUnclosedQuote(false)
              .build(StringArrayHandler.of(), new InputStreamReader(body, UTF_8))
              .iterator();
      long rows = 0;
      try {
        UnaryOperator<String[]> asSelected =
            lines.hasNext() ? inOrderOfQuery(lines.next()) : UnaryOperator.identity();
        while (lines.hasNext()) {
          String[] values = asSelected.apply(lines.next());
          if (++rows > delivered) {
            delivered = rows;
            lastId = values[0];
            sink.row(values);
          } else if (rows == delivered && !values[0].equals(lastId)) {
            throw new IncompleteRead("A page of a Bulk job changed when it was read again");
          }
        }
      } catch (CsvParseException e) {
        throw SalesforceFailure.broken("malformed CSV", e);
      }
      return rows;
    }
  }

  /** Before API version 50.0 the columns come sorted by name. */
  private UnaryOperator<String[]> inOrderOfQuery(String[] header) {
    Map<String, Integer> positions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    IntStream.range(0, header.length).forEach(i -> positions.put(header[i], i));
    int[] sources =
        query.fieldNames().stream().mapToInt(name -> positions.getOrDefault(name, -1)).toArray();
    if (sources.length != header.length || IntStream.of(sources).anyMatch(i -> i < 0)) {
      throw SalesforceFailure.broken("the columns are not the ones asked for", null);
    }
    return IntStream.range(0, sources.length).allMatch(i -> sources[i] == i)
        ? UnaryOperator.identity()
        : values -> IntStream.of(sources).mapToObj(i -> values[i]).toArray(String[]::new);
  }
}
