package io.sfmirror.salesforce.extract;

import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.ObjectSettings.Api;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.IdBatcher;
import io.sfmirror.rows.Ids;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.extract.SoapReader.Order;
import io.sfmirror.salesforce.extract.SplitRead.Range;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Reads one object's rows through whichever API suits, and falls back where one refuses. */
public final class Extractor {

  /** As many Ids as fit in one query with room to spare. */
  public static final int IDS_PER_QUERY = 2000;

  private final ApiCalls calls;
  private final SoapApi soap;
  private final ObjectSettings settings;
  private final Instant now;
  private final Consumer<String> warnings;
  private final BooleanSupplier seesEncryptedData;
  private final RowCounts counts;
  private final AtomicLong withheldRows = new AtomicLong();
  // Once a Bulk job has been refused or has timed out, the rest of the object's run uses SOAP.
  private volatile boolean bulkUnavailable;
  // After a second incomplete read through Bulk, SOAP takes over.
  private volatile boolean aJobWasIncomplete;
  private volatile Duration bulkTimeout;

  public Extractor(
      ApiCalls calls,
      ObjectSettings settings,
      Instant now,
      BooleanSupplier seesEncryptedData,
      Consumer<String> warnings) {
    this.seesEncryptedData = seesEncryptedData;
    this.calls = calls;
    this.soap = new SoapApi(calls);
    this.settings = settings;
    this.bulkTimeout = settings.bulkTimeout();
    this.now = now;
    this.warnings = warnings;
    this.counts = new RowCounts(soap, now);
  }

  public long apiCalls() {
    return calls.count();
  }

  /** Salesforce's clock, read afresh. */
  public Instant now() {
    return soap.now();
  }

  /** A reader of the delete logs, for deletes up to that time. */
  public DeleteLogs deleteLogs(Instant until) {
    return new DeleteLogs(soap, until);
  }

  /**
   * The number of rows, for sizing the work, or {@link Probe#TOO_MANY_TO_COUNT} or {@link
   * Probe#NOT_COUNTED}. It is 0 only if there really are none.
   */
  public long count(Query query) {
    return counts.of(query);
  }

  /**
   * Compares a finished read with COUNT(), and if rows are missing, reads it again in pages by Id.
   */
  public void readAgainIfShort(Query query, long countedBefore, long delivered, RowSink sink) {
    long missing = counts.missingRows(query, countedBefore, delivered);
    if (missing > 0) {
      soapReader(sink, Order.ANY)
          .readAgainById(query, missing)
          .ifPresent(rows -> noteIfShort(query, countedBefore, rows));
    }
  }

  /** The same check, for a read that is not repeated. */
  public void noteIfShort(Query query, long countedBefore, long delivered) {
    long missing = counts.missingRows(query, countedBefore, delivered);
    if (missing > 0) {
      noteShortRead(missing);
    }
  }

  /** The same, for a read that had no count of its own before it. */
  public void noteIfCountHasMore(Query query, long delivered) {
    long missing = counts.fewestPossible(query) - delivered;
    if (missing > 0) {
      noteShortRead(missing);
    }
  }

  /** The rows that came can be loaded, but one that is absent must not be taken for deleted. */
  public void noteShortRead(long missingRows) {
    withheldRows.addAndGet(missingRows);
    warnings.accept(
        "Salesforce delivers fewer rows than it counts, also when they are paged by Id. Those that"
            + " came are used, and no row is deleted for being absent.");
  }

  /**
   * Does the reads, and returns how many rows Salesforce has counted for them and not delivered.
   */
  public long countWithheldRows(Runnable reads) {
    long before = withheldRows.get();
    reads.run();
    return withheldRows.get() - before;
  }

  /** Whether the user has View Encrypted Data. It costs a call, once for all objects of a run. */
  public boolean seesEncryptedData() {
    return seesEncryptedData.getAsBoolean();
  }

  /**
   * After a refusal: whether Salesforce refuses even a single row, which means that the object
   * cannot be read at all.
   */
  public boolean refusesFirstRow(Query query) {
    try {
      soap.queryAll(query.name(), query.soql() + " LIMIT 1", query.fieldNames(), values -> {});
      return false;
    } catch (Failure e) {
      return e instanceof SalesforceFailure answer
          && answer.isRefusal()
          && answer.mayMeanObjectIsUnreadable()
          && !(answer.isInvalidQuery() && query.filter() != null);
    }
  }

  /** Reads rows in any order; some may come twice. */
  public void read(Query query, long expectedRows, RowSink sink) {
    SplitRead read = split(query, expectedRows, sink);
    boolean isSecondAttempt = aJobWasIncomplete;
    try {
      readBulk(read, query, expectedRows);
    } catch (IncompleteRead e) {
      if (!isSecondAttempt) {
        throw e;
      }
      warnings.accept("Read over SOAP, as two Bulk jobs did not deliver all their rows.");
      bulkUnavailable = true;
    } finally {
      new BulkJobs(calls, query.name()).discard(read.jobs());
    }
    readRestOverSoap(read, Order.ANY);
  }

  /**
   * Over SOAP. False, with only some rows delivered, if the queries have more than {@code most}.
   */
  public boolean readAtMost(long most, List<Query> queries, RowSink sink) {
    RowLimit limit = new RowLimit(most, sink);
    try {
      for (Query query : queries) {
        limit.nextQuery();
        readSoap(query, limit, Order.ANY);
      }
      return true;
    } catch (RowLimit.Exceeded e) {
      return false;
    }
  }

  /** Reads a few rows, for which a Bulk job is never worth it. */
  public void readIds(Query query, List<String> ids, RowSink sink) {
    IdBatcher batches =
        new IdBatcher(idsPerQuery(query), batch -> readSoap(query.withIds(batch), sink, Order.ANY));
    ids.forEach(batches::add);
    batches.flush();
  }

  /** Reads the rows whose lookup holds one of these Ids. */
  public void readChildren(
      Query query, FieldDescription lookup, List<String> parentIds, RowSink sink) {
    Batches.of(parentIds, idsPerQuery(query))
        .forEach(batch -> readSoap(query.childrenOf(batch, lookup), sink, Order.ANY));
  }

  private static int idsPerQuery(Query query) {
    return query.takesListsOfIds() ? IDS_PER_QUERY : 1;
  }

  /** For other requests about the object, which then count among its calls. */
  public ApiCalls calls() {
    return calls;
  }

  /**
   * As {@link #readIds}, for Ids that come from the table and may be anything. Values that are not
   * Ids are skipped.
   */
  public void readUncheckedIds(Query query, List<String> ids, RowSink sink) {
    try {
      readIds(query, ids.stream().filter(Ids::usable).map(Ids::shortForm).toList(), sink);
    } catch (SalesforceFailure e) {
      if (!e.says("invalid ID field")) {
        throw e;
      }
      if (ids.size() > 1) {
        readUncheckedIds(query, ids.subList(0, ids.size() / 2), sink);
        readUncheckedIds(query, ids.subList(ids.size() / 2, ids.size()), sink);
      } else if (!e.says(Ids.shortForm(ids.get(0)))) {
        // The invalid Id is not this one, so it is in the user's own filter.
        throw e;
      }
    }
  }

  /**
   * Reads the lowest Ids of the query in one call. Empty if the object cannot be read in that way.
   */
  public Optional<IdPage> readFirstPage(Query query, int mostRows, RowSink sink) {
    return IdPage.read(soap, query, Math.min(mostRows, settings.upkeepRows()), sink);
  }

  /** From here on, jobs get no longer than this, whatever bulkTimeout allows. */
  public void limitJobsTo(Duration longest) {
    bulkTimeout = Collections.min(List.of(settings.bulkTimeout(), longest));
  }

  public long callsLeft() {
    return calls.shared().usage().callsLeft();
  }

  /**
   * Reads each row once, with cursors to resume from. An empty cursor is the start, and the last
   * row is followed by one too.
   */
  public void readResumably(Query query, long expectedRows, String cursor, RowSink sink) {
    readResumably(query, expectedRows, cursor, sink, Order.BY_ID_AND_COMPLETE);
  }

  /** The same, but rows that Salesforce withholds are noted as for any staged read. */
  public void readSlices(Query query, long expectedRows, String cursor, RowSink sink) {
    readResumably(query, expectedRows, cursor, sink, Order.BY_ID);
  }

  private void readResumably(
      Query query, long expectedRows, String cursor, RowSink sink, Order order) {
    if (cursor.equals(RowSink.END)) {
      return;
    }
    SplitRead read =
        isAtStart(cursor)
            ? split(query, expectedRows, sink)
            : SplitRead.resuming(query, cursor, sink);
    BulkJobs jobs = new BulkJobs(calls, query.name());
    try {
      readBulk(read, query, expectedRows);
    } catch (IncompleteRead e) {
      jobs.discard(read.jobs());
      throw e;
    }
    readRestOverSoap(read, order);

    // A direct load stores this cursor before the call returns, and then needs the jobs no more.
    sink.pageEnd(RowSink.END);
    jobs.discard(read.jobs());
  }

  private static boolean isAtStart(String cursor) {
    return cursor.isEmpty() || cursor.equals(SoapReader.CURSOR);
  }

  private SplitRead split(Query query, long expectedRows, RowSink sink) {
    List<String> bounds =
        usesBulk(query, expectedRows)
            ? new JobSplitter(calls, query, settings.largeExtract()).bounds(expectedRows)
            : List.of();
    return SplitRead.starting(query, bounds, sink);
  }

  /** Reads the ranges that have a job, and those that have not begun if Bulk suits the query. */
  private void readBulk(SplitRead read, Query query, long expectedRows) {
    BulkExtract bulk = new BulkExtract(calls, query.name(), bulkTimeout, counts, expectedRows);
    if (settings.api() == Api.SOAP) {
      bulk.giveUpJobs(requireNoRowRead(read));
    }
    List<Range> ranges =
        read.ranges().stream()
            .filter(range -> !range.hasEnded())
            .filter(
                range ->
                    range.job().isPresent()
                        || (isAtStart(range.cursor()) && usesBulk(query, expectedRows)))
            .toList();
    if (ranges.isEmpty()) {
      return;
    }

    try {
      bulk.read(read, ranges)
          .ifPresent(
              refusal -> {
                warnings.accept(
                    "Read over SOAP, as Bulk API would not do it. " + refusal.getMessage());
                bulkUnavailable = true;
              });
    } catch (IncompleteRead e) {
      aJobWasIncomplete = true;
      throw e;
    }
  }

  /** Returns the ranges whose jobs have not ended. */
  private static List<Range> requireNoRowRead(SplitRead read) {
    if (read.jobs().stream().anyMatch(job -> !job.hasEnded() && job.rows() > 0)) {
      // A job's rows come in no order, so SOAP cannot tell which of them are still to be read.
      throw new IncompleteRead("The interrupted read used Bulk, and api is now soap");
    }
    return read.ranges().stream()
        .filter(range -> range.job().isPresent() && !range.hasEnded())
        .toList();
  }

  /** One range after the other, as SOAP has cursors only at the ends of its pages. */
  private void readRestOverSoap(SplitRead read, Order order) {
    for (Range range : read.ranges()) {
      if (range.hasEnded()) {
        continue;
      }
      Query rest = range.query();
      if (range.cursor().startsWith(SoapReader.CURSOR) && !isAtStart(range.cursor())) {
        rest = rest.between(range.cursor().substring(SoapReader.CURSOR.length()), rest.upToId());
      } else {
        range.pageEnd(SoapReader.CURSOR);
      }
      readSoap(rest, range, order);
      range.moveTo(RowSink.END);
    }
  }

  /** Frees what Salesforce keeps for a read that will not go on from this cursor. */
  public void abandon(String object, String cursor) {
    new BulkJobs(calls, object).discard(SplitRead.jobsIn(cursor));
  }

  private void readSoap(Query query, RowSink sink, Order order) {
    try {
      soapReader(sink, order).read(query);
    } catch (SalesforceFailure e) {
      if (!e.is("QUERY_TOO_COMPLICATED")) {
        throw e;
      }
      new FieldGroupReader(rows -> soapReader(rows, Order.ANY), query, sink).read(e);
    }
  }

  private SoapReader soapReader(RowSink sink, Order order) {
    return new SoapReader(soap, now, this::noteShortRead, sink, order);
  }

  public boolean usesBulk(Query query, long expectedRows) {
    boolean wanted =
        settings.api() == Api.BULK
            || (settings.api() == Api.AUTO && expectedRows >= settings.largeExtract());
    return wanted
        && !bulkUnavailable
        && query.fields().stream().noneMatch(FieldDescription::isStructured);
  }

  /** Ends a series of SOAP queries as soon as they announce more rows than are wanted. */
  private static final class RowLimit implements RowSink {
    /** Thrown to abandon the query that is being read. */
    static final class Exceeded extends RuntimeException {}

    private final long most;
    private final RowSink sink;
    private long beforeThisQuery;
    private long rows;

    RowLimit(long most, RowSink sink) {
      this.most = most;
      this.sink = sink;
    }

    void nextQuery() {
      beforeThisQuery = rows;
    }

    @Override
    public void announced(long size) {
      if (beforeThisQuery + size > most) {
        throw new Exceeded();
      }
    }

    @Override
    public void row(@Nullable String[] values) {
      rows++;
      sink.row(values);
    }
  }
}
