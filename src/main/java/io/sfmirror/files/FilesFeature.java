package io.sfmirror.files;

import static java.util.stream.Collectors.toMap;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.checkpoint.CheckpointSection;
import io.sfmirror.checkpoint.Upkeep;
import io.sfmirror.config.Config;
import io.sfmirror.database.Follower;
import io.sfmirror.database.ObjectTable;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.Layout;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.database.state.Checkpoints;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.ConfiguredObject;
import io.sfmirror.objects.FieldSelection;
import io.sfmirror.objects.ReplicatedObject;
import io.sfmirror.objects.TableNeeds;
import io.sfmirror.plan.ReconcileReason;
import io.sfmirror.plan.SyncPlan;
import io.sfmirror.plan.SyncRequest;
import io.sfmirror.problem.Problem;
import io.sfmirror.problem.ProblemKind;
import io.sfmirror.report.FileCounts;
import io.sfmirror.report.Finding;
import io.sfmirror.report.SyncResult.PlannedStep;
import io.sfmirror.sync.Attempt;
import io.sfmirror.sync.Feature;
import io.sfmirror.sync.FeatureReports.Faults;
import io.sfmirror.sync.FeatureReports.StatusDetail;
import io.sfmirror.sync.FeatureReports.VerifyContext;
import io.sfmirror.sync.LockedObject;
import io.sfmirror.sync.RunReport;
import io.sfmirror.sync.StoredCheckpoint;
import io.sfmirror.sync.Task;
import io.sfmirror.text.Plural;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * What a sync does for {@code blobs}. Each commit has {@link FileFollower} queue the rows that it
 * touches. Afterwards {@link FileSync} has a {@link FileChecker} decide what each of them needs,
 * and {@link FileDownloads} fetch the bodies into an {@link ObjectFolder}.
 */
public record FilesFeature(Config config) implements Feature {
  private static final int MOST_ERRORS_SHOWN = 3;

  private static boolean hasFiles(ReplicatedObject object) {
    return FileField.anyIn(object.table());
  }

  @Override
  public List<CheckpointSection.Type> sections() {
    return List.of(new CheckpointSection.Type(FilesState.class));
  }

  @Override
  public List<StateTable<?>> onDemandTables() {
    return List.of(FilesTables.STORED, FilesTables.QUEUE);
  }

  @Override
  public List<Follower> followersOf(ObjectTable table, @Nullable Checkpoint checkpoint) {
    return List.of(new FileFollower(config, table, checkpoint));
  }

  @Override
  public void addNeeds(TableNeeds needs) {
    FieldSelection selection = needs.selection();
    if (selection.settings().storesBlobs()) {
      selection
          .blobs()
          .forEach(
              field ->
                  FileField.of(
                          field, selection.describe(), needs.changeFields(), selection.protection())
                      .addTo(needs));
    }
  }

  @Override
  public boolean isUpToDate(SyncPlan plan, ObjectTable table) {
    ReplicatedObject object = plan.object();
    return !new ConfiguredFolder(object).needsFullCheck(table, plan.checkpoint())
        && !OrphanFiles.isSearchDue(object, plan.checkpoint());
  }

  @Override
  public List<String> tablesWithWork(Map<String, Checkpoint> checkpoints, Catalog catalog) {
    return FilesTables.QUEUE.on(catalog.connection()).tablesWithRows(withStoredFiles(checkpoints));
  }

  private static List<String> withStoredFiles(Map<String, Checkpoint> checkpoints) {
    return checkpoints.keySet().stream()
        .filter(table -> FilesState.of(checkpoints.get(table)) != null)
        .toList();
  }

  /** An idle table's queue is empty. */
  @Override
  public void reportIdle(ReplicatedObject object, RunReport report) {
    if (hasFiles(object)) {
      report.setFileQueue(FileCounts.NONE);
    }
  }

  /** Files that are turned off fall behind the rows from the next commit on. */
  @Override
  public Checkpoint planAlignment(
      ReplicatedObject object,
      ObjectTable table,
      Checkpoint checkpoint,
      Consumer<String> warnings) {
    FileField.allOf(object.table()).forEach(field -> requireFreeColumn(table, field));
    FilesState state = FilesState.of(checkpoint);
    if (state == null) {
      FilesState found = new ConfiguredFolder(object).findStored(table);
      return found == null ? checkpoint : checkpoint.with(found);
    }
    if (FileField.namesIn(object.table()).containsAll(state.fullyQueued())) {
      return checkpoint;
    }
    warnings.accept(
        "The files in "
            + state.directory()
            + " are no longer kept up to date. They stay until you delete them.");
    return FilesState.withFullCheckDue(checkpoint);
  }

  /** A column of the field's name is sfmirror's own if the one for the SHA-256 is beside it. */
  private static void requireFreeColumn(ObjectTable table, FileField field) {
    Layout layout = table.layout();
    Column existing = table.findColumn(field.name());
    if (existing == null
        || layout.find(FileField.sha256Column(field.name(), table.columnNames())) != null) {
      return;
    }
    if (!existing.type().kind().isText()
        || !existing.type().exact()
        || layout.main().find(existing.name()) == null
        || table.holdsValuesOf(field.name())) {
      throw new Failure(
          Failure.Code.UNUSABLE_TABLE,
          "%s already has a column %s, which may hold another tool's files. 'blobs' would overwrite it with their paths."
              .formatted(table.spec().name(), existing.name()),
          "Rename or drop that column.");
    }
  }

  /**
   * Every row's file is checked if rows may come or have gone without being queued, or the user
   * asks for a look at everything.
   */
  @Override
  public Checkpoint withChecksDue(Checkpoint checkpoint, SyncPlan plan) {
    boolean needsFullCheck =
        (plan.facts().table().isEmpty() && plan.readsWholeObject())
            || plan.checkpoint().loading() != null
            || plan.request().has(SyncRequest.Flag.FULL)
            || plan.request().has(SyncRequest.Flag.RECONCILE)
            || plan.checkpoint().upkeep().waiting().contains(Upkeep.Kind.ALL_VALUES)
            || plan.reconcileReasons().contains(ReconcileReason.TABLE_CHANGED_EXTERNALLY);
    return needsFullCheck ? FilesState.withFullCheckDue(checkpoint) : checkpoint;
  }

  @Override
  public Checkpoint afterAllValuesCompared(Checkpoint checkpoint) {
    return FilesState.withFullCheckDue(checkpoint);
  }

  @Override
  public Checkpoint afterChanges(LockedObject locked, SyncPlan plan, Checkpoint committed) {
    if (hasFiles(locked.object())) {
      // A repair is not done until the files of its rows have been checked too.
      locked.attempt().report().setRepairUnfinished(true);
    } else {
      locked.problems().close(ProblemKind.UNUSABLE_FOLDER, ProblemKind.ORPHAN_FILES);
    }
    return committed;
  }

  @Override
  public List<Task> tasksOf(ReplicatedObject object) {
    return List.of(new Downloads(object));
  }

  private record Downloads(ReplicatedObject object) implements Task {
    /** Files that were stored before 'blobs' was turned off may have to be erased. */
    @Override
    public boolean isDue(Checkpoint committed) {
      return hasFiles(object) || FilesState.of(committed) != null;
    }

    @Override
    public void run(Attempt attempt, SyncRequest request, BooleanSupplier shouldYield) {
      new FileSync(attempt).run(request, shouldYield);
    }

    @Override
    public Optional<Failure> giveUp(Failure why) {
      return Optional.of(
          why.prefixed("Its rows are committed, but not all of their files are in."));
    }

    @Override
    public boolean addsToRunLog() {
      return true;
    }
  }

  @Override
  public Map<String, List<Problem>> failures(Map<String, Checkpoint> checkpoints, Catalog catalog) {
    Map<String, List<Problem>> problems = new HashMap<>();
    FilesTables.counts(catalog, withStoredFiles(checkpoints))
        .forEach(
            (table, queue) -> {
              if (queue.failed() > 0) {
                problems.put(
                    table, List.of(failedFiles(catalog.connection(), table, queue.failed())));
              }
            });
    return problems;
  }

  private static Problem failedFiles(SqlConnection connection, String table, long count) {
    return Problem.of(
        ProblemKind.FAILED_FILES,
        new Problem.Extent(
            count, FilesTables.failed(connection, table).next(null, Problem.Extent.MOST_ITEMS)),
        Plural.of(count, "file")
            + " could not be downloaded or removed. sfmirror_file_queue has the errors, and"
            + " later runs try again. "
            + String.join(" ", FilesTables.errors(connection, table, MOST_ERRORS_SHOWN)));
  }

  @Override
  public List<Finding> check(CheckContext context) {
    return new FilesCheck(context.salesforce(), context.workload())
        .run(context.target(), context.rowCounts());
  }

  @Override
  public List<String> initWarnings(ReplicatedObject object) {
    List<String> fields = object.selection().blobs().stream().map(FieldDescription::name).toList();
    return fields.isEmpty() || hasFiles(object)
        ? List.of()
        : List.of(
            "Left out, as base64 fields are downloaded only with 'blobs': "
                + String.join(", ", fields)
                + ".");
  }

  @Override
  public List<PlannedStep> stepsAfterUpkeep(ReplicatedObject object) {
    return hasFiles(object)
        ? List.of(
            PlannedStep.of(
                "files",
                "the files of new and changed rows go into "
                    + FileSettings.locationIn(object.settings())
                    + ", for one API call each",
                List.of()))
        : List.of();
  }

  @Override
  public Optional<Faults> verify(VerifyContext context) {
    LockedObject locked = context.locked();
    if (!hasFiles(locked.object())) {
      return Optional.empty();
    }
    Checkpoint checkpoint =
        StoredCheckpoint.effective(locked.object(), locked.table(), locked.stored());
    if (checkpoint.position() != null) {
      new ConfiguredFolder(locked.object())
          .obstacle(locked.table(), checkpoint)
          .ifPresent(locked.problems()::raise);
    }
    return context.deep() ? new FilesVerify(locked.object(), context).run() : Optional.empty();
  }

  /** For {@code status}: how a table's queue stands. */
  public record QueueStatus(FileCounts counts) implements StatusDetail {}

  @Override
  public Map<String, QueueStatus> status(
      List<ConfiguredObject> objects, Checkpoints checkpoints, Catalog catalog) {
    List<String> tables = withStoredFiles(checkpoints.readable());
    Map<String, FileCounts> queues = FilesTables.counts(catalog, tables);
    return tables.stream()
        .collect(
            toMap(
                table -> table,
                table -> new QueueStatus(queues.getOrDefault(table, FileCounts.NONE))));
  }
}
