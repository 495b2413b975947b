package io.sfmirror.database.sqlserver;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.TemplateSpec;
import io.sfmirror.database.schema.Catalog;
import io.sfmirror.database.schema.Catalog.BlockingIndex;
import io.sfmirror.database.schema.Catalog.IndexColumn;
import io.sfmirror.database.schema.Ddl;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.schema.RowsTable;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.rows.Ids;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Finds what keeps a table such as DBAmp's or CopyStorm's from being taken over, and the statements
 * that mend it. Running those is left to the user, as they change a key, or columns that are not
 * sfmirror's.
 */
final class TakeOver {
  /** The template that only SQL Server has. */
  enum OwnTemplate implements TemplateSpec {
    FIND_REQUIRED_COLUMNS;

    @Override
    public String variableNames() {
      return "schemaName tableName";
    }
  }

  private final RowsTable table;
  private final Part part;
  private final Sql sql;
  private final List<String> faults = new ArrayList<>();
  private final List<String> statements = new ArrayList<>();

  TakeOver(RowsTable table) {
    this.table = table;
    this.part = table.layout().main();
    this.sql = table.connection().sql();
  }

  void requirePossible() {
    Column id = part.find(Column.ID);
    // Without a column of Ids no statement helps, and RowsTable.requirePrimaryKey refuses it.
    if (id == null || !id.type().kind().isText()) {
      return;
    }
    checkKey(id);
    checkRequiredColumns();
    if (!faults.isEmpty()) {
      throw new Failure(
          Failure.Code.UNUSABLE_TABLE,
          "sfmirror cannot take over %s: %s.".formatted(part.name(), String.join(", and ", faults)),
          "Run: SET QUOTED_IDENTIFIER ON; SET XACT_ABORT ON; BEGIN TRANSACTION; "
              + String.join("; ", statements)
              + "; COMMIT;");
    }
  }

  private Map<String, Object> aboutTable() {
    return Map.of("schemaName", sql.literal(sql.schema()), "tableName", sql.literal(part.name()));
  }

  private void checkKey(Column id) {
    List<IndexColumn> key =
        new Catalog(table.connection())
            .indexColumns(part.name()).orElse(List.of()).stream()
                .filter(IndexColumn::isOfPrimaryKey)
                .toList();
    String declared = requireNonNull(id.declaration());
    // Any other type would pad or cut an Id, or cannot be a key.
    boolean holdsIds =
        id.type().kind() == ValueKind.ID
            || (declared.matches("n?varchar\\(\\d+\\).*") && id.type().size() >= Ids.LENGTH);
    if (holdsIds && key.size() == 1 && id.is(key.get(0).name())) {
      return;
    }
    faults.add(
        holdsIds
            ? id.name() + " is not its primary key"
            : id.name() + " is of type " + declared.replaceFirst(" COLLATE .*", ""));
    String alter = "ALTER TABLE " + sql.quotedTable(part.name());
    if (!key.isEmpty()) {
      statements.add(alter + " DROP CONSTRAINT " + sql.quote(key.get(0).index()));
    }
    if (!holdsIds || id.nullable()) {
      String type =
          holdsIds
              ? declared
              : sql.dialect().declarationForAlter(id, ColumnType.text(Ids.LENGTH), "NVARCHAR(18)");
      addAlter(
          id.with(ColumnType.text(Ids.LENGTH)),
          List.of(alter + " ALTER COLUMN " + sql.quote(id.name()) + " " + type + " NOT NULL"));
    }
    // In a batch of its own, or it would be compiled while the column still allows nulls.
    statements.add(
        "EXEC (" + sql.literal(alter + " ADD PRIMARY KEY (" + sql.quote(id.name()) + ")") + ")");
  }

  /** With the statements that take the column's indexes out of the way and put them back. */
  private void addAlter(Column column, List<String> alter) {
    List<BlockingIndex> indexes =
        new Catalog(table.connection()).blockingIndexes(part.name(), column);
    indexes.forEach(index -> statements.add(index.before()));
    statements.addAll(alter);
    indexes.forEach(index -> statements.addAll(Stream.ofNullable(index.after()).toList()));
  }

  /** sfmirror makes the columns of fields nullable itself. Others would fail its first insert. */
  private void checkRequiredColumns() {
    List<Column> loaded = table.loadedColumns(part);
    List<Column> unfilled =
        table
            .connection()
            .query(
                OwnTemplate.FIND_REQUIRED_COLUMNS, aboutTable(), row -> part.get(row.getString(1)))
            .stream()
            .filter(column -> !loaded.contains(column))
            .toList();
    for (Column column : unfilled) {
      faults.add("no field fills " + column.name() + ", which allows no nulls");
      addAlter(column, new Ddl(sql).allowNull(part.name(), column));
    }
  }
}
