package io.sfmirror.replication;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.Checkpoints;
import io.sfmirror.database.DatabaseSession;
import io.sfmirror.database.Intake;
import io.sfmirror.database.Rejects;
import io.sfmirror.database.TargetTable;
import io.sfmirror.database.WorkTable;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.IdBatcher;
import io.sfmirror.salesforce.extract.Extractor;
import io.sfmirror.salesforce.extract.Probe;
import io.sfmirror.soql.Query;
import java.time.Instant;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** One try at one object, on the connection that holds its lock. */
final class Attempt implements AutoCloseable {
  private final Run run;
  private final Mapping mapping;
  private final Extractor extractor;
  private final DatabaseSession session;
  private final Intake intake;
  private Progress.Task task = rows -> {};

  private Attempt(
      Run run,
      Mapping mapping,
      Extractor extractor,
      DatabaseSession session,
      Consumer<String> warnings) {
    this.run = run;
    this.mapping = mapping;
    this.extractor = extractor;
    this.session = session;
    this.intake =
        new Intake(
            mapping.name(),
            new TargetTable(session, mapping.table()),
            new Rejects(session, mapping.table().name()),
            warnings,
            rows -> task.advance(rows));
  }

  static Attempt locking(Run run, Mapping mapping, Extractor extractor, Consumer<String> warnings) {
    DatabaseSession session = run.mirror().database().session();
    try {
      lock(session, mapping.table().name());
      return new Attempt(run, mapping, extractor, session, warnings);
    } catch (RuntimeException e) {
      session.close();
      throw e;
    }
  }

  static void lock(DatabaseSession session, String table) {
    if (!session.tryLock(table)) {
      throw new Failure(
          ExitCode.POSTPONED,
          "Another run holds the lock on "
              + table
              + ". The next run goes on once that one has ended.");
    }
  }

  static Failure missingTable(Mapping mapping) {
    return Failure.usage(
        "The table "
            + mapping.table().name()
            + " does not exist. Create it with 'sfmirror init --if-not-exists', or sync with"
            + " --create-missing.");
  }

  /** Shows progress while the work loads rows, and returns its result. */
  long withProgress(String what, long expected, Supplier<Long> work) {
    try (Progress.Task started =
        run.mirror()
            .progress()
            .start(mapping.name() + what, expected == Probe.TOO_MANY_TO_COUNT ? -1 : expected)) {
      task = started;
      return work.get();
    } finally {
      task = rows -> {};
    }
  }

  /** Stages the query's rows, and returns how many were delivered. */
  long stage(WorkTable into, String what, Query query, long expected) {
    return expected == 0
        ? 0
        : withProgress(
            what, expected, () -> into.load(sink -> extractor.read(query, expected, sink)));
  }

  long stage(WorkTable into, String what, Query query) {
    return stage(into, what, query, extractor.count(query));
  }

  /** Stages every Id that the delete log lists since then, if the object has one. */
  void stageDeleteLog(WorkTable into, Instant since) {
    if (mapping.object().hasDeleteLog()) {
      IdBatcher listed = new IdBatcher(Extractor.IDS_PER_QUERY, into::add);
      extractor.deleteLogs().read(mapping.name(), since, listed::add);
      listed.flush();
    }
  }

  Run run() {
    return run;
  }

  Mapping mapping() {
    return mapping;
  }

  Extractor extractor() {
    return extractor;
  }

  DatabaseSession session() {
    return session;
  }

  Intake intake() {
    return intake;
  }

  TargetTable table() {
    return intake.table();
  }

  Rejects rejects() {
    return intake.rejects();
  }

  Checkpoints checkpoints() {
    return new Checkpoints(session);
  }

  void save(Checkpoint checkpoint) {
    checkpoints().save(mapping.table().name(), checkpoint);
  }

  void warn(String warning) {
    intake.warnings().accept(warning);
  }

  @Override
  public void close() {
    session.close();
  }
}
