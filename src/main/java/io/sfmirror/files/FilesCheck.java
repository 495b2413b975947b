package io.sfmirror.files;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.Inspector;
import io.sfmirror.database.Target;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.preflight.Workload;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.Finding;
import io.sfmirror.report.Finding.Level;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import io.sfmirror.text.Plural;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What {@code check} finds out about files: whether the user sees them all, whether they can be
 * stored, and what they cost.
 */
final class FilesCheck {
  private static final Set<String> NEED_QUERY_ALL_FILES =
      Set.of("ContentDocument", "ContentDocumentLink", "ContentNote", "ContentVersion");
  private static final String AREA = "files";

  private final Salesforce salesforce;
  private final Workload workload;
  private final List<Finding> findings = new ArrayList<>();

  FilesCheck(Salesforce salesforce, Workload workload) {
    this.salesforce = salesforce;
    this.workload = workload;
  }

  /** Without a target, every file counts as pending. {@code rowCounts} is by object name. */
  List<Finding> run(@Nullable Target target, Map<String, Long> rowCounts) {
    checkPermission();

    List<ReplicatedObject> withFiles =
        workload.objects().stream().filter(object -> FileField.anyIn(object.table())).toList();
    if (withFiles.isEmpty()) {
      warnIfBlobsDoesNothing();
      return findings;
    }
    // Nothing more can be found out about a folder that cannot be reached.
    List<ReplicatedObject> writable =
        withFiles.stream()
            .filter(object -> passes(new ConfiguredFolder(object).store()::tryStoring))
            .toList();
    Map<String, FileCounts> queues = target == null ? Map.of() : inspect(target, writable);
    writable.forEach(object -> noteCost(object, queues, rowCounts));
    return findings;
  }

  private void warnIfBlobsDoesNothing() {
    List<ReplicatedObject> objects =
        workload.objects().stream().filter(object -> object.settings().storesBlobs()).toList();
    List<String> leftOut =
        objects.stream()
            .flatMap(
                object ->
                    object.describe().fields().stream()
                        .filter(FieldDescription::isBlob)
                        .map(field -> object.name() + "." + field.name()))
            .toList();
    if (!leftOut.isEmpty()) {
      warn(
          "'blobs' downloads nothing, as 'fields', 'excludeFields' or a privacy rule leaves out "
              + String.join(", ", leftOut)
              + ".");
    } else if (!objects.isEmpty()) {
      warn(
          "'blobs' downloads nothing, as none of its objects has a base64 field. Files are in"
              + " ContentVersion, Attachment and Document.");
    }
  }

  private void checkPermission() {
    List<String> objects =
        workload.objects().stream()
            .map(ReplicatedObject::name)
            .filter(NEED_QUERY_ALL_FILES::contains)
            .toList();
    Optional<Boolean> seesAll =
        objects.isEmpty() ? Optional.of(true) : salesforce.hasPermission("QueryAllFiles");
    if (!seesAll.orElse(false)) {
      warn(
          (seesAll.isPresent()
                  ? "The user lacks Query All Files."
                  : "The org does not say whether the user has Query All Files.")
              + " Without it, Salesforce silently leaves files out of "
              + String.join(", ", objects)
              + ", even with View All Data. Grant it in a permission set.");
    }
  }

  private boolean passes(Runnable check) {
    try {
      check.run();
      return true;
    } catch (Failure e) {
      findings.add(new Finding(AREA, Level.PROBLEM, e.getMessage(), e.code(), true));
      return false;
    }
  }

  /** Returns the queues, by table name. */
  private Map<String, FileCounts> inspect(Target target, List<ReplicatedObject> objects) {
    try (Inspector inspector = target.inspect()) {
      for (ReplicatedObject object : objects) {
        passes(
            () ->
                new ConfiguredFolder(object)
                    .requireUsable(inspector.table(object.table()), workload.checkpoint(object)));
      }
      return FilesTables.counts(
          inspector.catalog(), objects.stream().map(object -> object.table().name()).toList());
    }
  }

  private void noteCost(
      ReplicatedObject object, Map<String, FileCounts> queues, Map<String, Long> rowCounts) {
    Checkpoint checkpoint = workload.checkpoint(object);
    FilesState state = FilesState.of(checkpoint);
    ConfiguredFolder folder = new ConfiguredFolder(object);
    ObjectFolder store = folder.store();
    if (state != null && !folder.hasSameDirectory(state) && !store.exists()) {
      warn(
          store.name()
              + " does not exist, so a sync would download all files again. Check 'blobs', or move"
              + " the files there.");
    }
    boolean hasQueue = state != null && store.isClaimed();
    long files =
        hasQueue
            ? queues.getOrDefault(object.table().name(), FileCounts.NONE).pending()
            : rowsOf(object, rowCounts) * FileField.allOf(object.table()).size();
    long callsADay = salesforce.usage().allowanceForFiles();
    boolean takesDays = callsADay > 0 && files > callsADay;
    findings.add(
        Finding.note(
            AREA,
            takesDays ? Level.WARNING : Level.OK,
            "%s is owed %s%s. A file costs one API call.%s"
                .formatted(
                    object.name(),
                    hasQueue ? "" : "up to ",
                    Plural.of(files, "file"),
                    takesDays
                        ? " At "
                            + Plural.of(callsADay, "call")
                            + " a day, that takes at least "
                            + Plural.of((files + callsADay - 1) / callsADay, "day")
                            + ". To fetch fewer, set 'where'."
                        : "")));
  }

  /** The cached count stands in where Salesforce gives no exact one. */
  private long rowsOf(ReplicatedObject object, Map<String, Long> rowCounts) {
    Query rows = object.since(object.liveIds(), object.startDate());
    Probe probe = Probe.changes(rows, null);
    workload.describer().probe(List.of(probe));
    Long count = probe.countOf(rows);
    return count == null || count == Probe.TOO_MANY_TO_COUNT
        ? rowCounts.getOrDefault(object.name(), 0L)
        : count;
  }

  private void warn(String message) {
    findings.add(Finding.note(AREA, Level.WARNING, message));
  }
}
