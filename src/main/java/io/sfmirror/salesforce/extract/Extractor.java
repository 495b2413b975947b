package io.sfmirror.salesforce.extract;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.config.Api;
import io.sfmirror.config.ObjectSettings;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.rows.IdBatcher;
import io.sfmirror.rows.RowSink;
import io.sfmirror.salesforce.api.ApiCalls;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.api.RestApi;
import io.sfmirror.salesforce.api.SoapApi;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads one object's rows through whichever API suits, and falls back where one refuses. */
public final class Extractor {

  /** As many Ids as fit in one query with room to spare. */
  public static final int IDS_PER_QUERY = 2000;

  private static final int JOB_ATTEMPTS = 2;

  private final ApiCalls calls;
  private final SoapApi soap;
  private final ObjectSettings settings;
  private final Instant now;
  private final Consumer<String> warnings;

  public Extractor(
      ApiCalls calls, ObjectSettings settings, Instant now, Consumer<String> warnings) {
    this.calls = calls;
    this.soap = new SoapApi(calls);
    this.settings = settings;
    this.now = now;
    this.warnings = warnings;
  }

  public long apiCalls() {
    return calls.count();
  }

  public DeleteLogs deleteLogs() {
    return new DeleteLogs(soap, now);
  }

  /** The number of rows, for sizing the work. It is 0 only if there really are none. */
  public long count(Query query) {
    try {
      long count = soap.count(query);
      return count < 0 ? Probe.TOO_MANY_TO_COUNT : count;
    } catch (SalesforceFailure e) {
      // Some objects allow no COUNT(). If the query itself is at fault, reading it will say so.
      if (e.isRefusal()) {
        return e.isTooLarge() ? Probe.TOO_MANY_TO_COUNT : 1;
      }
      throw e;
    }
  }

  /** Reads rows in any order; some may come twice. */
  public void read(Query query, long expectedRows, RowSink sink) {
    if (!readBulk(query, expectedRows, sink)) {
      readSoap(query, sink, false);
    }
  }

  /** Reads a few rows, for which a Bulk job is never worth it. */
  public void readIds(Query query, List<String> ids, RowSink sink) {
    IdBatcher batches =
        new IdBatcher(IDS_PER_QUERY, batch -> readSoap(query.withIds(batch), sink, false));
    ids.forEach(batches::add);
    batches.flush();
  }

  /** Reads each row once, with cursors to resume from. An empty cursor is the start. */
  public void readResumably(Query query, long expectedRows, String cursor, RowSink sink) {
    if (cursor.startsWith(BulkReader.CURSOR)) {
      resumeBulk(query, BulkReader.Position.parse(cursor), expectedRows, sink);
    } else if (cursor.length() > SoapReader.CURSOR.length()) {
      readSoap(query.between(cursor.substring(SoapReader.CURSOR.length()), null), sink, true);
    } else if (!readBulk(query, expectedRows, sink)) {
      sink.pageEnd(SoapReader.CURSOR);
      readSoap(query, sink, true);
    }
  }

  private void readSoap(Query query, RowSink sink, boolean ordered) {
    try {
      new SoapReader(soap, now, sink, ordered).read(query);
    } catch (SalesforceFailure e) {
      if (!e.is("QUERY_TOO_COMPLICATED")) {
        throw e;
      }
      new SplitReader(soap, now, query, sink).read(e);
    }
  }

  /** False, with no row delivered, if Bulk is not the way. */
  private boolean readBulk(Query query, long expectedRows, RowSink sink) {
    boolean wanted =
        settings.api() == Api.BULK
            || (settings.api() == Api.AUTO && expectedRows >= settings.largeExtract());
    if (!wanted || query.fields().stream().anyMatch(FieldDescription::isStructured)) {
      return false;
    }
    BulkJobs jobs = new BulkJobs(new RestApi(calls), query.name());
    for (int attempt = 1; ; attempt++) {
      BulkReader.Position start;
      long announced;
      try {
        start = new BulkReader.Position(jobs.create(query), calls.link().version(), 0, "");
        sink.pageEnd(start.cursor());
        announced = jobs.await(start.job());
      } catch (SalesforceFailure e) {
        if (!e.isRefusal()) {
          throw e;
        }
        if (e.is("JOB_FAILED") && attempt < JOB_ATTEMPTS) {
          continue;
        }
        warnings.accept("Read over SOAP, as Bulk API would not do it. " + e.getMessage());
        return false;
      }
      download(jobs, query, start, announced, expectedRows, sink);
      return true;
    }
  }

  private void resumeBulk(
      Query query, BulkReader.Position position, long expectedRows, RowSink sink) {
    if (position.version() != calls.link().version()) {
      throw new IncompleteRead("The interrupted load's Bulk job belongs to another API version");
    }
    BulkJobs jobs = new BulkJobs(new RestApi(calls), query.name());
    download(
        jobs, query, position, orIncomplete(() -> jobs.await(position.job())), expectedRows, sink);
  }

  private void download(
      BulkJobs jobs,
      Query query,
      BulkReader.Position start,
      long announced,
      long expectedRows,
      RowSink sink) {
    long delivered =
        announced == 0
            ? 0
            : orIncomplete(() -> new BulkReader(calls, query, sink, start.job()).read(start));
    if (delivered < announced) {
      throw IncompleteRead.tooFew("A Bulk job", delivered, announced);
    }
    // A job does not always say how many rows it has.
    long certain =
        announced <= 0 && delivered < expectedRows ? count(unchangedSinceStart(query)) : 0;
    if (delivered < certain && certain != Probe.TOO_MANY_TO_COUNT) {
      throw IncompleteRead.tooFew("A count before a Bulk job", delivered, certain);
    }
    jobs.delete(calls, start.job());
  }

  /** The rows that were already as they are now when the run began. */
  private Query unchangedSinceStart(Query query) {
    return query.where(
        Stream.of("SystemModstamp", "LastModifiedDate", "CreatedDate")
            .flatMap(name -> Stream.ofNullable(query.object().field(name)))
            .filter(FieldDescription::filterable)
            .findFirst()
            .map(stamp -> stamp.name() + " < " + Watermark.of(now))
            .orElse(null));
  }

  /**
   * A job that has expired, failed or been deleted cannot be read on, but a new one can be made.
   */
  private static long orIncomplete(Supplier<Long> step) {
    try {
      return step.get();
    } catch (SalesforceFailure e) {
      if (e.isRefusal()) {
        throw new IncompleteRead("A Bulk job can no longer be read (" + e.getMessage() + ")");
      }
      throw e;
    }
  }
}
