package io.sfmirror.salesforce.extract;

import static java.nio.charset.StandardCharsets.UTF_8;

import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.StringArrayHandler;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.http.Http;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import io.sfmirror.threads.Threads;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.util.Iterator;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/** Streams the results of one Bulk job. Each row arrives once, even when a page is read again. */
public final class BulkReader {
  static final String CURSOR = "bulk:";
  // Larger pages are known to stall.
  public static final int PAGE_ROWS = 25_000;

  /** Where a job's results go on. The locator is empty at the start. */
  record Position(String job, int version, long rows, String locator) {
    static Position parse(String cursor) {
      String[] parts = cursor.substring(CURSOR.length()).split(":", 4);
      return new Position(parts[0], Integer.parseInt(parts[1]), Long.parseLong(parts[2]), parts[3]);
    }

    String cursor() {
      return CURSOR + job + ":" + version + ":" + rows + ":" + locator;
    }
  }

  private final ApiCalls calls;
  private final RestApi rest;
  private final Query query;
  private final RowSink sink;
  private final String job;
  private @Nullable FutureTask<Http.Reply> prefetched;
  private long deliveredOfPage;
  private @Nullable String lastId;

  BulkReader(ApiCalls calls, Query query, RowSink sink, String job) {
    this.calls = calls;
    this.rest = new RestApi(calls);
    this.query = query;
    this.sink = sink;
    this.job = job;
  }

  /** Returns the number of rows that the job has delivered. */
  long read(Position start, long announced) {
    Paging paging = new Paging(announced);
    Position position = start;
    try {
      while (true) {
        String locator = position.locator;
        deliveredOfPage = 0;
        String next = ApiCalls.retrying(calls.link().retries(), query.name(), () -> page(locator));
        position = new Position(job, start.version, position.rows + deliveredOfPage, next);
        if (next.isEmpty()) {
          break;
        }
        paging.requireProgress(deliveredOfPage, next);
        sink.pageEnd(position.cursor());
      }
    } finally {
      dropPrefetched();
    }
    return position.rows;
  }

  /** Returns the next page's locator, which is empty after the last. */
  private String page(String locator) throws IOException {
    FutureTask<Http.Reply> ahead = prefetched;
    prefetched = null;
    boolean finished = false;
    try (Http.Reply reply = ahead == null ? open(locator) : Threads.await(ahead)) {
      String header = reply.header("Sforce-Locator");
      if (header == null) {
        throw SalesforceFailure.page(reply.status());
      }
      String next = header.equals("null") ? "" : header;
      if (!next.isEmpty()) {
        // Salesforce prepares the next page while this one loads.
        prefetched = new FutureTask<>(() -> open(next));
        Threads.daemon("prefetch-" + query.name(), prefetched).start();
      }
      long rows = parse(reply.body());
      long expected = reply.headers().firstValueAsLong("Sforce-NumberOfRecords").orElse(rows);
      if (rows < expected || rows < deliveredOfPage) {
        throw SalesforceFailure.broken(
            "a page had " + rows + " of its " + expected + " rows", null);
      }
      finished = true;
      return next;
    } finally {
      if (!finished) {
        dropPrefetched();
      }
    }
  }

  private Http.Reply open(String locator) {
    String resource =
        "jobs/query/"
            + job
            + "/results?maxRecords="
            + PAGE_ROWS
            + (locator.isEmpty() ? "" : "&locator=" + Http.encode(locator));
    return calls.once(session -> rest.open(session, "GET", resource, null, "text/csv"));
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
      if (lines.hasNext()
          && !String.join(",", lines.next())
              .equalsIgnoreCase(String.join(",", query.fieldNames()))) {
        throw SalesforceFailure.broken("the columns are not the ones asked for", null);
      }
      while (lines.hasNext()) {
        String[] values = lines.next();
        if (++rows > deliveredOfPage) {
          deliveredOfPage = rows;
          lastId = values[0];
          sink.row(values);
        } else if (rows == deliveredOfPage && !values[0].equals(lastId)) {
          throw new IncompleteRead("A page of a Bulk job changed when it was read again");
        }
      }
    } catch (CsvParseException e) {
      throw SalesforceFailure.broken("malformed CSV", e);
    }
    return rows;
  }

  private void dropPrefetched() {
    FutureTask<Http.Reply> ahead = prefetched;
    prefetched = null;
    if (ahead != null && !ahead.cancel(true)) {
      try {
        ahead.get().close();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      } catch (ExecutionException | IOException e) {
        LoggerFactory.getLogger(BulkReader.class)
            .debug("A page that is no longer needed failed", e);
      }
    }
  }
}
