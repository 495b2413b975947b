package io.sfmirror.salesforce.extract;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Failure;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.rows.Ids;
import io.sfmirror.salesforce.api.DeleteLogCoverage;
import io.sfmirror.salesforce.http.SalesforceFailure;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One object's row count and delete log, and whether its describe has changed, which can be asked
 * for many objects in one call. An answer stays absent if the batch could not give it; it is then
 * asked for on its own.
 */
public final class Probe {
  public static final long TOO_MANY_TO_COUNT = Long.MAX_VALUE;

  /** Salesforce gave no count, and no sign that the rows are many. */
  public static final long NOT_COUNTED = -1;

  /** A short delete log. */
  public record Deletes(DeleteLogCoverage coverage, List<String> ids) {}

  private final String object;
  // Null if only the delete log is asked for.
  final @Nullable Query query;
  final boolean sample;
  final @Nullable Instant deletedSince;
  @Nullable Instant ifModifiedSince;
  boolean describeIsUnchanged;
  @Nullable Long count;
  @Nullable Deletes deletes;
  private @Nullable NotReplicable unusableId;
  // Salesforce's last answer to the query, if that was an error, and how many errors came in a row.
  private @Nullable SalesforceFailure error;
  private int errors;

  private Probe(
      String object, @Nullable Query query, boolean sample, @Nullable Instant deletedSince) {
    this.object = object;
    this.query = query;
    this.sample = sample;
    this.deletedSince = deletedSince;
  }

  /** How many rows match, and which were deleted since a time? */
  public static Probe changes(Query query, @Nullable Instant deletedSince) {
    return new Probe(query.name(), query, false, deletedSince);
  }

  /** Which rows were deleted since a time? */
  public static Probe deletes(String object, Instant since) {
    return new Probe(object, null, false, since);
  }

  /** Asks nothing but what {@link #checkDescribeSince} adds. */
  public static Probe describe(String object) {
    return new Probe(object, null, false, null);
  }

  /** Can the object be read at all? */
  public static Probe sample(Query query) {
    return new Probe(query.name(), query.idsOnly(), true, null);
  }

  /** Also asks whether the object's describe has changed since then. */
  public void checkDescribeSince(Instant time) {
    ifModifiedSince = time;
  }

  /** False unless Salesforce has said so. */
  public boolean describeIsUnchanged() {
    return describeIsUnchanged;
  }

  public String object() {
    return object;
  }

  /** Empty if only the delete log is asked for. */
  String soql() {
    if (query == null) {
      return "";
    }
    return sample ? query.soql() + " LIMIT 1" : query.countSoql();
  }

  /** The count, if it was taken for this very query. */
  public @Nullable Long countOf(Query asked) {
    return asked.countSoql().equals(soql()) ? count : null;
  }

  public @Nullable Deletes deletesSince(Instant since) {
    return since.equals(deletedSince) ? deletes : null;
  }

  /** Whether it asks for the object's delete log from that time, or an earlier one. */
  public boolean asksForDeletesSince(Instant since) {
    return deletedSince != null && !deletedSince.isAfter(since);
  }

  /** Null unless it has asked for the delete log, and got all of it. */
  public @Nullable Deletes deletes() {
    return deletes;
  }

  public boolean asksTheSameAs(Probe other) {
    return soql().equals(other.soql()) && Objects.equals(deletedSince, other.deletedSince);
  }

  /** Whether Salesforce has counted no row, and has logged no delete if it was asked for those. */
  public boolean foundNothing() {
    return Long.valueOf(0).equals(count)
        && (deletedSince == null || (deletes != null && deletes.ids().isEmpty()));
  }

  public long size() {
    return requireNonNullElse(count, 0L);
  }

  /** Why a sample shows that the object cannot be read as configured, or null. */
  public @Nullable Failure refusal() {
    if (error == null) {
      return unusableId;
    }
    if (error.isPermanentRefusal()) {
      return error.asRefusalOf(object);
    }
    if (error.isInvalidQuery() && query != null && query.filter() != null) {
      return Failure.usage("The filter of " + object + " is not valid.", error.getMessage());
    }
    return errors > 1 && error.isRefusal() && error.mayMeanObjectIsUnreadable()
        ? error.asRefusalOf(object)
        : null;
  }

  public boolean demandsFilter() {
    return error != null && error.demandsFilter();
  }

  /** The query's error, unless it shows that the object cannot be read; see {@link #refusal}. */
  public @Nullable Failure inconclusiveError() {
    return refusal() == null ? error : null;
  }

  /** Whether the sample has to be repeated to tell if its error is permanent. */
  boolean needsSecondAnswer() {
    return sample && error != null && error.mayMeanObjectIsUnreadable() && refusal() == null;
  }

  void succeeded() {
    error = null;
    errors = 0;
  }

  void sampled(@Nullable String id) {
    try {
      Ids.require(object, id);
    } catch (NotReplicable e) {
      unusableId = e;
    }
  }

  void failed(SalesforceFailure answer) {
    error = answer;
    errors++;
  }
}
