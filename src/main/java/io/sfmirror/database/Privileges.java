package io.sfmirror.database;

import io.sfmirror.config.TargetConfig;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Failure;
import io.sfmirror.text.Hashes;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;

/** Tries, on a scratch table, each kind of statement that a sync needs. */
public final class Privileges {
  private Privileges() {}

  /** For a database file that does not exist yet. */
  public static void requireWritableFolder(TargetConfig config) {
    Path folder = DuckDbDialect.file(config.url().reveal()).toPath().toAbsolutePath().getParent();
    if (folder == null || !Files.isDirectory(folder) || !Files.isWritable(folder)) {
      throw new Failure(
          ExitCode.DATABASE,
          "The database file cannot be created in "
              + folder
              + ". Create that folder, or correct target.url.");
    }
  }

  /** Throws for the first statement that the database refuses. A missing schema is left to init. */
  public static boolean tryAll(DatabaseSession session) {
    if (!new Catalog(session).hasSchema()) {
      return false;
    }
    Sql sql = session.sql();
    Ddl ddl = new Ddl(sql);
    String name = "sfmirror_check_" + Hashes.hex(UUID.randomUUID().toString());
    Column id = new Column("id", sql.types().widest(ValueKind.ID), "");
    Column stamp = new Column("stamp", sql.types().widest(ValueKind.DATETIME), "");
    ddl.createTable(new Part(name, List.of(id)), "A test by sfmirror check", 1)
        .forEach(session::execute);
    try {
      Batch batch = sql.dialect().batch(name, List.of(id));
      batch.add(new String[] {"001000000000001AAA"}, new int[] {0});
      session.write(batch);
      ddl.addColumn(name, stamp).forEach(session::execute);
      ddl.createIndex(name, sql.names().derived(name, stamp.name()), List.of(stamp))
          .forEach(session::execute);
      session.execute("UPDATE " + sql.table(name) + " SET " + sql.quote(stamp.name()) + " = NULL");
      Merger.delete(
          session, List.of(new Part(name, List.of(id))), IdSet.of(session, name, id.name()));
    } finally {
      ddl.dropTable(name).forEach(session::execute);
    }
    return true;
  }
}
