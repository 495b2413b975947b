package io.sfmirror.checkpoint;

import io.sfmirror.config.DeleteMode;
import io.sfmirror.config.Strategy;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What sfmirror remembers about one table. {@link CheckpointCodec} has its stored form.
 *
 * @param fields for each field whose column is filled, a signature that changes with its definition
 * @param retyping fields kept as text until they are refilled and can take their new type
 * @param position null until a run has succeeded
 */
public record Checkpoint(
    String object,
    @Nullable String orgId,
    Map<String, String> fields,
    Set<String> retyping,
    @Nullable Position position,
    @Nullable Loading loading) {

  /** The settings that decide which rows the table holds. */
  public record Scope(
      @Nullable String where,
      Strategy watermark,
      DeleteMode deletes,
      @Nullable String watermarkField,
      @Nullable Instant startDate) {}

  /**
   * Where the last successful run left off. Times are Salesforce's, apart from {@code syncedAt}.
   *
   * @param tableMax the table's highest watermark after the run
   * @param highest the highest watermark among the rows last processed
   * @param settled every change stamped before this has been read; null if nothing is sure
   * @param deletesFrom where the next read of the delete log starts
   * @param seenUntil changes from here on count as pending, not as differences
   */
  public record Position(
      Scope scope,
      @Nullable Watermark tableMax,
      @Nullable Watermark highest,
      @Nullable Watermark settled,
      Instant deletesFrom,
      Instant runStart,
      Instant seenUntil,
      @Nullable Instant reconciledAt,
      @Nullable Instant refreshedAt,
      Instant syncedAt) {}

  /**
   * A first load under way.
   *
   * @param query a hash of the query
   * @param position what holds once the load is complete, by the clock of its first attempt
   * @param rows how many rows the table holds up to the cursor
   */
  public record Loading(String query, Position position, String cursor, long rows) {}

  public static Checkpoint fresh(String object, Map<String, String> fields) {
    return new Checkpoint(object, null, fields, Set.of(), null, null);
  }

  public Checkpoint withFields(Map<String, String> filled, Set<String> awaitingType) {
    return new Checkpoint(object, orgId, filled, awaitingType, position, loading);
  }

  public Checkpoint at(String org, Position reached) {
    return new Checkpoint(object, org, fields, retyping, reached, null);
  }

  public Checkpoint loading(String org, Loading underWay) {
    return new Checkpoint(object, org, fields, retyping, null, underWay);
  }
}
