package io.sfmirror.support;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** A copy of some tables, as a user's backup would have them. */
public final class Backup {
  private static final AtomicInteger COPIES = new AtomicInteger();

  private final Tables db;
  private final Map<String, String> copies = new LinkedHashMap<>();

  public Backup(Tables db, String... tables) {
    this.db = db;
    for (String table : tables) {
      copies.put(table, "backup_" + COPIES.incrementAndGet());
      db.execute("CREATE TABLE {%s} AS SELECT * FROM {%s}".formatted(copies.get(table), table));
    }
  }

  /** Puts the rows back, and drops the copy. Columns that were added since are left empty. */
  public void restore() {
    copies.forEach(
        (table, copy) -> {
          String columns = db.columns(copy).stream().collect(Collectors.joining("], [", "[", "]"));
          db.execute(
              "DELETE FROM {" + table + "}",
              "INSERT INTO {%s} (%s) SELECT %s FROM {%s}".formatted(table, columns, columns, copy),
              "DROP TABLE {" + copy + "}");
        });
  }
}
