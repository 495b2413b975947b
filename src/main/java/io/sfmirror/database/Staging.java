package io.sfmirror.database;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.text.Hashes;
import java.util.List;
import java.util.function.Predicate;

/**
 * The work tables of one attempt on one object. Opening it drops those that an earlier run left.
 */
public final class Staging implements AutoCloseable {
  private final DatabaseSession session;
  private final Intake intake;
  private final boolean keep;
  private final String name;
  private boolean used;

  Staging(DatabaseSession session, Intake intake, boolean keep, String name) {
    this.session = session;
    this.intake = intake;
    this.keep = keep;
    this.name = name;
  }

  /** The caller holds the target's lock. */
  public static Staging open(DatabaseSession session, Intake intake, boolean keep) {
    TableSpec spec = intake.table().spec();
    // Two configs in one schema may share a work prefix and run at the same time.
    String name =
        session.tryLock(spec.workName())
            ? spec.workName()
            : session.sql().names().derived(spec.workName(), Hashes.hex(spec.name()));
    Staging staging = new Staging(session, intake, keep, name);
    staging.dropAll(new Registry(session)::looksLikeWorkTable);
    new Registry(session).settle(spec.name());
    return staging;
  }

  /** The table for whole rows. */
  public WorkTable rows() {
    used = true;
    return new WorkTable(session, intake, name, intake.table().spec().fields());
  }

  /** A table for some fields, the Id first. */
  public WorkTable table(String purpose, List<FieldDescription> fields) {
    used = true;
    return new WorkTable(session, intake, session.sql().names().derived(name, purpose), fields);
  }

  public WorkTable idTable(String purpose) {
    return table(purpose, intake.table().spec().fields().subList(0, 1));
  }

  /** Compares whole rows. */
  public Comparison compareRows(WorkTable rows) {
    return new Comparison(session, rows, List.of(Column.EXACT, Column.DELETED_AT));
  }

  /** Compares Ids and stamps. A flagged row differs from a live one. */
  public Comparison compareKeys(WorkTable keys) {
    return new Comparison(session, keys, List.of(Column.DELETED_AT));
  }

  public Comparison compareFields(WorkTable fields) {
    return new Comparison(session, fields, List.of());
  }

  private void dropAll(Predicate<String> isOurs) {
    Registry registry = new Registry(session);
    for (String table : registry.workTables(intake.table().spec().name())) {
      if (isOurs.test(table)) {
        new Ddl(session.sql()).dropTable(table).forEach(session::execute);
      }
      registry.remove(table);
    }
  }

  @Override
  public void close() {
    try {
      if (used && !keep && session.isUsable()) {
        dropAll(table -> true);
      }
    } catch (DatabaseException e) {
      intake.warnings().accept("The work tables stay until the next run. " + e.getMessage());
    }
  }
}
