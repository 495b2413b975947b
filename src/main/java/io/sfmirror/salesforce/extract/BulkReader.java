package io.sfmirror.salesforce.extract;

import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RawRows;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.http.Http;
import io.sfmirror.salesforce.http.Reply;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import io.sfmirror.text.Plural;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Streams the results of one Bulk job. Each row arrives once, even when a page is read again.
 *
 * <p>The pages are read one after the other. Bulk's list of pages (resultPages) would not help:
 * orgs cut those by size, at hundreds of megabytes, so most jobs have only one.
 */
public final class BulkReader {
  // Larger pages are known to stall.
  public static final int PAGE_ROWS = 25_000;

  private final ApiCalls calls;
  private final SplitRead.Range range;
  private final Query query;
  private final DownloadLimit downloads;
  private JobPosition position;

  BulkReader(ApiCalls calls, SplitRead.Range range, DownloadLimit downloads) {
    this.calls = calls;
    this.range = range;
    this.query = range.query();
    this.downloads = downloads;
    this.position = range.job().orElseThrow();
  }

  /** Returns the position after the last row. The range's cursor is still within the last page. */
  JobPosition read(long announced) {
    PagingGuard paging = new PagingGuard(announced);
    while (true) {
      String next =
          ApiCalls.retrying(
              calls.shared().retries(), query.name(), () -> downloads.run(this::readPage));
      long rowsOfPage = position.rowsOfPage();
      position = next.isEmpty() ? position.ended() : position.atPage(next);
      if (position.hasEnded()) {
        return position;
      }
      paging.requireProgress(rowsOfPage, next);
      range.pageEnd(position.cursor());
    }
  }

  /** Returns the locator that the reply names. */
  private String readPage() throws IOException {
    String resource =
        "jobs/query/"
            + position.job()
            + "/results?maxRecords="
            + PAGE_ROWS
            + (position.locator().isEmpty() ? "" : "&locator=" + Http.encode(position.locator()));
    try (Reply reply =
        calls.once(
            session -> new RestApi(calls).open(session, "GET", resource, null, "text/csv"))) {
      String next = reply.header("Sforce-Locator");
      if (next == null) {
        throw SalesforceFailure.page(reply.status());
      }

      long rows = parse(reply.body());
      long expected = reply.headers().firstValueAsLong("Sforce-NumberOfRecords").orElse(rows);
      if (rows < expected || rows < position.rowsOfPage()) {
        throw SalesforceFailure.broken(
            "a page had " + rows + " of its " + Plural.of(expected, "row"), null);
      }
      return next;
    }
  }

  /** Returns how many rows the page has, with those that were delivered before. */
  private long parse(InputStream body) throws IOException {
    BulkCsv csv = new BulkCsv(body);
    RawRows header = csv.next(1);
    if (header.size() == 0) {
      return 0;
    }
    UnaryOperator<RawRows> asSelected = inOrderOfQuery(header.row(0));

    long skipped = 0;
    while (skipped < position.rowsOfPage()) {
      RawRows rows = asSelected.apply(csv.next(position.rowsOfPage() - skipped));
      if (rows.size() == 0) {
        return skipped;
      }
      skipped += rows.size();
      if (skipped == position.rowsOfPage() && !lastIdOf(rows).equals(position.lastId())) {
        throw new IncompleteRead("A page of a Bulk job changed when it was read again");
      }
    }

    while (true) {
      RawRows rows = asSelected.apply(csv.next(Long.MAX_VALUE));
      if (rows.size() == 0) {
        return position.rowsOfPage();
      }
      position = position.afterRows(rows.size(), lastIdOf(rows));
      range.deliver(rows, position);
    }
  }

  private String lastIdOf(RawRows rows) {
    return Ids.require(query.name(), rows.text(rows.size() - 1, 0));
  }

  /** Before API version 50.0 the columns come sorted by name. */
  private UnaryOperator<RawRows> inOrderOfQuery(@Nullable String[] header) {
    Map<String, Integer> positions = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    IntStream.range(0, header.length).forEach(i -> positions.put(header[i], i));
    int[] sources =
        query.fieldNames().stream().mapToInt(name -> positions.getOrDefault(name, -1)).toArray();
    if (sources.length != header.length || IntStream.of(sources).anyMatch(i -> i < 0)) {
      throw SalesforceFailure.broken("the columns are not the ones asked for", null);
    }

    return IntStream.range(0, sources.length).allMatch(i -> sources[i] == i)
        ? UnaryOperator.identity()
        : rows -> rows.withColumns(sources);
  }
}
