package io.sfmirror.database;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.load.WorkTable;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.secret.HashKey;
import io.sfmirror.text.Hashes;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Hashes one column's values into a work table, so that one transaction can put them all in place.
 * Not every database has HMAC, so the values come here for that.
 */
final class StagedHashes {
  private final ObjectTable table;
  private final ColumnCells cells;
  private final Scrub.Hashing hashing;
  private final Sql sql;
  private long staged;

  StagedHashes(ColumnCells cells, Scrub.Hashing hashing) {
    this.table = cells.table();
    this.cells = cells;
    this.hashing = hashing;
    this.sql = table.connection().sql();
  }

  /** Returns the step that puts the hashes in place, unless no value changes. */
  Optional<Runnable> stage() {
    ExactNumbers exact = new ExactNumbers(cells);
    makeRoom(exact.exist());
    exact.moveIntoColumn();
    Part work = workTable();
    cells.forEachPage(
        cells.part(),
        cells.name(),
        hashing.skipsHashes() ? cells.hasPlainValue() : cells.hasValue(),
        page -> {
          stage(work, page);
          return staged < hashing.mostRows();
        });
    if (staged == 0) {
      return Optional.empty();
    }
    table.connection().execute(new Ddl(sql).analyze(work));
    return Optional.of(() -> putInPlace(work));
  }

  private void putInPlace(Part work) {
    String source = sql.quotedTable(work.name());
    table.connection().execute(cells.part().updateStatements(sql, source, List.of(cells.column())));
  }

  /**
   * Gives the column a type that holds a hash, and with {@code forAnyText} a number of any length.
   */
  private void makeRoom(boolean forAnyText) {
    ColumnType type = cells.column().type();
    int length = forAnyText ? ColumnType.UNBOUNDED : HashKey.HASH_LENGTH;
    boolean fits = type.kind() == ValueKind.TEXT && type.exact() && type.size() >= length;
    if (!fits) {
      cells
          .rows()
          .apply(
              cells
                  .rows()
                  .altering(
                      cells.column(),
                      sql.properties().widerText(type.exact() ? length : ColumnType.UNBOUNDED)));
    }
    cells.allowNulls();
  }

  private Part workTable() {
    String unique = Hashes.hex(cells.rows().spec().name() + "." + cells.name()).substring(0, 8);
    return new Part(
        sql.names().derived(table.spec().name(), "hashes_" + unique),
        List.of(
            isOfVersions() ? Part.versionKey(sql) : table.idColumnForJoins(),
            cells.column().with(ColumnType.text(HashKey.HASH_LENGTH)),
            sql.newColumn(sql.names().of(Column.SEQUENCE), ValueKind.INTEGER)));
  }

  private boolean isOfVersions() {
    return !cells.rows().equals(table);
  }

  private void stage(Part work, Map<String, String> page) {
    long before = staged;
    RowBatch batch = table.database().loader().newBatch(work);
    page.forEach(
        (id, value) -> {
          String hashed = hashing.hasher().apply(value, /* canBeReadAgain= */ !isOfVersions());
          if (!value.equals(hashed)) {
            batch.add(id, hashed, Long.toString(++staged));
          }
        });
    if (staged > before) {
      if (before == 0) {
        WorkTable.create(work, table, /* hasRandomName= */ false);
      }
      batch.write(table.connection());
    }
  }
}
