package io.sfmirror.salesforce.extract;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Reads a query to its end with queryAll and queryMore, and recovers from cursors that expire or
 * deliver too few rows.
 */
final class SoapReader {
  static final String CURSOR = "id:";
  private static final Logger LOG = LoggerFactory.getLogger(SoapReader.class);
  private static final int PASSES = 3;
  private static final int SHORT_PASSES = 2;
  // Bounds the API calls spent on a query that times out however small its range is.
  private static final int MOST_SPLITS = 1000;

  private final SoapApi soap;
  private final Instant now;
  // Is told how many rows a read still lacks when every way has been tried.
  private final LongConsumer onShortRead;
  private final RowSink sink;
  private final Order order;
  private @Nullable String lastId;
  private final Set<String> recent = new HashSet<>();
  private int splits;

  /** In order of Id, each row arrives once and each page ends with a cursor to resume from. */
  enum Order {
    ANY,
    BY_ID,
    /**
     * For a direct load, which cannot go back for rows. If any is missing, it fails, and its next
     * attempt is staged.
     */
    BY_ID_AND_COMPLETE
  }

  private record Total(long rows, long announced) {
    boolean isShort() {
      return rows < announced;
    }

    long missing() {
      return announced - rows;
    }
  }

  SoapReader(SoapApi soap, Instant now, LongConsumer onShortRead, RowSink sink, Order order) {
    this.onShortRead = onShortRead;
    this.soap = soap;
    this.now = now;
    this.sink = sink;
    this.order = order;
  }

  private boolean isOrdered() {
    return order != Order.ANY;
  }

  void read(Query query) {
    try {
      readCursor(query);
    } catch (SalesforceFailure e) {
      if (e.isNoQueryMore()) {
        // Salesforce always fits this many rows in one page, so no cursor is needed.
        endIfShort(pageById(query, SoapApi.SMALLEST_PAGE));
        return;
      }
      List<Query> halves =
          e.isTooLarge() && ++splits <= MOST_SPLITS
              ? new QueryHalver(soap, now).halve(query, isOrdered())
              : List.of();
      if (halves.isEmpty()) {
        throw e;
      }
      LOG.debug("{}: halving the range, after: {}", query.name(), e.getMessage());
      halves.forEach(this::read);
    }
  }

  private void readCursor(Query whole) {
    for (int pass = 1; ; pass++) {
      String before = lastId;
      Query query = rest(whole);
      Total total;
      try {
        total = pass(query);
      } catch (SalesforceFailure e) {
        // Only a pass that got nowhere counts against the limit.
        pass = Objects.equals(before, lastId) ? pass : 0;
        if (!e.is("INVALID_QUERY_LOCATOR")) {
          throw e;
        }
        if (pass >= PASSES) {
          // A cursor ends with its session, which may be shorter than the read.
          LOG.warn("{}: its cursors keep expiring; paging by Id", query.name());
          endIfShort(pageById(query, SoapApi.LARGEST_PAGE));
          return;
        }
        LOG.warn("{}: the cursor has expired; asking again", query.name());
        continue;
      }
      if (!total.isShort()) {
        return;
      }
      if (isOrdered()) {
        requireDeletedMeanwhile(query, total);
        return;
      }
      if (pass >= SHORT_PASSES) {
        readAgainById(query, total.missing());
        return;
      }
      LOG.info(
          "{}: {} rows announced, {} delivered; asking again",
          query.name(),
          total.announced(),
          total.rows());
    }
  }

  private Query rest(Query query) {
    boolean further =
        lastId != null && (query.afterId() == null || lastId.compareTo(query.afterId()) > 0);
    return further ? query.between(lastId, query.upToId()) : query;
  }

  private Total pass(Query query) {
    RowSink rows = values -> accept(query, values);
    SoapApi.Page page =
        soap.queryAll(
            query.name(),
            query.soql() + (isOrdered() ? " ORDER BY Id" : ""),
            query.fieldNames(),
            rows);
    long announced = page.announced();
    sink.announced(announced);
    long delivered = page.rows();
    PagingGuard paging = new PagingGuard(announced);
    while (page.locator() != null) {
      paging.requireProgress(page.rows(), page.locator());
      recent.clear();
      sink.pageEnd(CURSOR + requireNonNullElse(lastId, requireNonNullElse(query.afterId(), "")));
      page = soap.queryMore(query.name(), page, query.fieldNames(), rows);
      delivered += page.rows();
    }
    return new Total(delivered, announced);
  }

  private void accept(Query query, @Nullable String[] values) {
    if (isOrdered()) {
      String id = Ids.require(query.name(), values[0]);
      if (!recent.add(id)) {
        // A retried page repeats rows.
        return;
      }
      if (lastId != null && id.compareTo(lastId) < 0) {
        throw new IncompleteRead("Salesforce did not return the rows in order of Id");
      }
      lastId = id;
    }
    sink.row(values);
  }

  /**
   * On a busy object rows are purged during any long read. That is no loss if a new count agrees.
   */
  private void requireDeletedMeanwhile(Query query, Total total) {
    FieldDescription created = query.object().field("CreatedDate");
    String older =
        created != null && created.filterable() ? "CreatedDate <= " + Watermark.of(now) : null;
    long count = new RowCounts(soap, now).of(query.where(older));
    if (count == Probe.NOT_COUNTED || count > total.rows()) {
      endIfShort(total);
    }
  }

  /**
   * The last resort for rows that are missing. Returns how many rows came, or nothing if the read
   * has been noted as short. {@code missing} is how many it lacks so far.
   */
  OptionalLong readAgainById(Query query, long missing) {
    LOG.info("{}: rows are still missing; paging by Id", query.name());
    try {
      Total total = pageById(query, SoapApi.LARGEST_PAGE);
      // A withheld row at the end of a page is announced with the next page too.
      endIfShort(new Total(total.rows(), total.rows() + Math.min(missing, total.missing())));
      return total.isShort() ? OptionalLong.empty() : OptionalLong.of(total.rows());
    } catch (Failure e) {
      if (!(e instanceof NotReplicable
          || (e instanceof SalesforceFailure answer && answer.isRefusal()))) {
        throw e;
      }
      LOG.debug("{}: it cannot be paged by Id", query.name(), e);
      onShortRead.accept(missing);
      return OptionalLong.empty();
    }
  }

  private void endIfShort(Total total) {
    if (total.isShort() && order == Order.BY_ID_AND_COMPLETE) {
      throw IncompleteRead.tooFew("A query", total.rows(), total.announced());
    }
    if (total.isShort()) {
      onShortRead.accept(total.missing());
    }
  }

  /**
   * Each page is a query of its own, for the Ids after the last that came. Its size and its rows
   * come in one reply, so a missing row was withheld, and not deleted between two calls.
   */
  private Total pageById(Query query, int largestPage) {
    String after = rest(query).afterId();
    int limit = largestPage;
    Total total = new Total(0, 0);
    while (true) {
      List<String> ids = new ArrayList<>();
      SoapApi.Page page =
          soap.queryAll(
              query.name(),
              query.between(after, query.upToId()).soql() + " ORDER BY Id LIMIT " + limit,
              query.fieldNames(),
              values -> {
                ids.add(Ids.require(query.name(), values[0]));
                accept(query, values);
              });
      if (page.locator() != null && limit > 1) {
        // Salesforce chose a smaller page, which cannot be checked against the size announced.
        limit = (int) Math.max(1, Math.min(limit - 1, page.rows()));
        continue;
      }
      total =
          new Total(
              total.rows() + page.rows(),
              total.announced() + Math.max(page.rows(), page.announced()));
      if (ids.isEmpty() || (page.rows() >= page.announced() && page.rows() < limit)) {
        return total;
      }
      if (after != null && Collections.min(ids).compareTo(after) <= 0) {
        throw new NotReplicable(query.name(), "it has no queryMore and cannot be paged by Id");
      }
      after = Collections.max(ids);
      recent.clear();
      if (isOrdered()) {
        sink.pageEnd(CURSOR + after);
      }
    }
  }
}
