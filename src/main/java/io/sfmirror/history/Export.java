package io.sfmirror.history;

import static java.util.Objects.requireNonNull;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.command.StoredObjects;
import io.sfmirror.config.Config;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.Target;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.sql.IdSet;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.history.StoredVersions.Version;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.report.Outcome;
import io.sfmirror.report.Report;
import io.sfmirror.report.Status;
import io.sfmirror.rows.Batches;
import io.sfmirror.sync.Feature;
import io.sfmirror.text.Lists;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The command export: writes records as they were at a past time. It needs the database alone,
 * takes no lock, and writes nothing there.
 */
public final class Export {
  private static final int MOST_NAMED = 30;

  /** Which of the records that existed at the time are written. */
  public enum Selection {
    ALL,
    DELETED,
    CHANGED
  }

  /** With no {@code ids}, any record may be written. */
  public record Request(
      String object, Instant time, List<String> ids, Selection selection, CsvFormat format) {}

  /** {@code lastSync} is the time with which deleted and changed records are compared. */
  public record Result(Outcome outcome, long records, Instant lastSync) implements Report {}

  private final Request request;
  private final ConfiguredObject object;
  private final Checkpoint checkpoint;
  private final Instant lastSync;
  private final ObjectTable table;
  private final StoredVersions versions;
  private final KnownValues known;
  private final List<FieldDescription> fields;
  private final Set<String> blank = new TreeSet<>();
  private long records;

  public static Result run(
      Config config, Target target, List<Feature> features, Request request, Consumer<String> out) {
    try (Inspector inspector = target.inspect()) {
      return new Export(new StoredObjects(config, target.names(), inspector, features), request)
          .write(out);
    }
  }

  /** Throws unless the versions can answer the request. */
  private Export(StoredObjects stored, Request request) {
    this.request = request;
    this.object = stored.named(request.object());
    this.checkpoint = stored.checkpointOf(object);
    ObjectDescription describe = stored.describe(object.name());
    this.table = stored.tableOf(object);
    Coverage coverage = Coverage.of(checkpoint).orElse(null);
    VersionsTable versionsTable = VersionsTable.find(table).orElse(null);
    if (describe == null
        || coverage == null
        || versionsTable == null
        || checkpoint.position() == null) {
      throw Failure.usage(
          "sfmirror has no history of " + object.name() + " to export.",
          "Set 'history: true' for it, and run sync. History begins then.");
    }
    this.lastSync = checkpoint.position().runStart();
    requireCovered(coverage);
    this.versions = new StoredVersions(versionsTable, request.time());
    this.known =
        new KnownValues(
            versionsTable, checkpoint, coverage, stored.protectedCells(object, describe));
    this.fields =
        ExportedFields.of(describe).stream()
            .filter(field -> versionsTable.hasColumn(field.name()))
            .toList();
  }

  private void requireCovered(Coverage coverage) {
    HistoryState state = HistoryState.of(checkpoint);
    Instant time = request.time();
    if (time.isBefore(coverage.earliest(state))) {
      throw Failure.usage(
          "The history of %s begins at %s, so it does not have every record as of %s."
              .formatted(
                  object.name(), CoverageTracker.nextWholeSecond(coverage.earliest(state)), time),
          "Give --as-of that time or a later one.");
    }
    if (coverage.wasPausedAt(time)) {
      throw Failure.usage(
          "The history of %s lacks the changes after %s%s, as it was turned off or a backup was restored."
              .formatted(
                  object.name(),
                  coverage.pausedAt(),
                  coverage.resumedAt() == null ? "" : " and before " + coverage.resumedAt()),
          "Give --as-of a time outside that.");
    }
    if (time.isAfter(lastSync)) {
      throw Failure.usage(
          "The last sync of %s began at %s, so its history may lack changes up to %s."
              .formatted(object.name(), lastSync, time),
          "Run sync first, or give --as-of that time or an earlier one.");
    }
    if (request.selection() != Selection.ALL && !state.isCaughtUp()) {
      throw Failure.usage(
          "The versions of "
              + object.name()
              + " are not up to date, so they cannot be compared with now.",
          "Set 'history: true' for it, and run sync first.");
    }
    if (request.selection() == Selection.DELETED
        && !requireNonNull(checkpoint.position()).scope().deletes().appliesDeletes()) {
      throw Failure.usage(
          "With 'deletes: ignore', the history of " + object.name() + " shows no deletes.",
          "Name the records with --id, in place of --deleted.");
    }
  }

  private Result write(Consumer<String> out) {
    IdSet selected =
        switch (request.selection()) {
          case ALL -> versions.existing();
          case DELETED -> versions.deletedSince();
          case CHANGED -> versions.withLaterVersion();
        };
    // An erasure may be recorded and not finished yet.
    Set<String> erased = Set.copyOf(table.gate().keptOut().first(Integer.MAX_VALUE));
    List<String> warnings = new ArrayList<>();
    List<String> absent = new ArrayList<>(request.ids());
    absent.removeAll(versions.existing().findAll(request.ids()));
    if (!absent.isEmpty()) {
      throw Failure.usage(
          "%s had no record %s at %s."
              .formatted(object.name(), Lists.abridged(absent, MOST_NAMED), request.time()),
          "Check the Ids, the object and the time.");
    }
    out.accept(request.format().header(fields));
    Consumer<List<String>> writePage =
        page ->
            Batches.of(
                    page.stream().filter(id -> !erased.contains(id)).toList(),
                    Batches.IDS_PER_STATEMENT)
                .forEach(ids -> writeBatch(ids, out));
    if (request.ids().isEmpty()) {
      selected.forEachPage(writePage);
    } else {
      writePage.accept(List.copyOf(selected.findAll(request.ids())));
    }
    if (!blank.isEmpty()) {
      warnings.add(
          "Left blank in some or all records, as the value is protected, unknown or cannot be"
              + " written: "
              + Lists.abridged(List.copyOf(blank), MOST_NAMED)
              + ".");
    }
    return new Result(
        new Outcome(object.name(), object.table(), Status.OK, null, warnings, null),
        records,
        lastSync);
  }

  private void writeBatch(List<String> ids, Consumer<String> out) {
    List<Column> columns = known.columnsFor(fields);
    Map<String, Version> then = versions.atTime(ids, columns);
    Map<String, Version> corrections = versions.corrections(ids, columns);
    Map<String, Version> now =
        request.selection() == Selection.CHANGED ? versions.current(ids, columns) : Map.of();
    for (String id : ids) {
      // An erasure or a pruning may just have removed it.
      Version version = then.get(id);
      if (version == null) {
        continue;
      }
      List<@Nullable String> values =
          known.of(version, corrections.get(id), fields, request.time());
      if (request.selection() != Selection.CHANGED || hasChanged(values, now.get(id))) {
        noteBlanks(values);
        out.accept(request.format().row(fields, values));
        records++;
      }
    }
  }

  /** Only a value that the file would put back counts, so a new stamp alone does not. */
  private boolean hasChanged(List<@Nullable String> then, @Nullable Version current) {
    if (current == null) {
      return false;
    }
    List<@Nullable String> now = known.of(current, fields, lastSync);
    return IntStream.range(0, fields.size())
        .anyMatch(
            i ->
                then.get(i) != null
                    && now.get(i) != null
                    && !Objects.equals(then.get(i), now.get(i)));
  }

  private void noteBlanks(List<@Nullable String> values) {
    for (int i = 0; i < fields.size(); i++) {
      String value = values.get(i);
      if (value == null
          || (!value.isEmpty() && request.format().cell(fields.get(i).kind(), value).isEmpty())) {
        blank.add(fields.get(i).name());
      }
    }
  }
}
