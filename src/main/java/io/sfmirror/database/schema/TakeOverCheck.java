package io.sfmirror.database.schema;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.failure.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.impl.DSL;

/**
 * Finds what keeps another tool's table from being taken over, and the statements that mend it.
 * Running those is left to the user, as they change a key, or columns that are not sfmirror's.
 */
public final class TakeOverCheck {
  private final RowsTable table;
  private final Part main;
  private final Sql sql;
  private final Catalog catalog;
  private final List<String> faults = new ArrayList<>();
  private final List<String> statements = new ArrayList<>();

  public TakeOverCheck(RowsTable table) {
    this.table = table;
    this.main = table.layout().main();
    this.sql = table.connection().sql();
    this.catalog = new Catalog(table.connection());
  }

  /** Throws if the table holds versions of its rows, which no statement mends. */
  public void requireOneRowForEachId() {
    Column id = main.find(Column.ID);
    if (table.wasWrittenBySfmirror() || id == null || !id.type().kind().isText()) {
      return;
    }
    boolean datesVersions =
        ToolColumn.allIn(table.layout()).stream().anyMatch(ToolColumn::datesVersions);
    if (datesVersions || (!isPrimaryKey(id) && hasRepeats(id))) {
      // Not _history: opportunity_history is the table of OpportunityHistory.
      String newName = sql.names().withSuffix(main.name(), "_old");
      throw new Failure(
          Failure.Code.UNUSABLE_TABLE,
          "sfmirror cannot take over %s: %s"
              .formatted(
                  main.name(),
                  datesVersions
                      ? "it is a table of history, with a row for each version of a record."
                      : "it has some Ids more than once. If that is a mistake, delete the repeats."
                          + " Otherwise it is a table of history."),
          "Rename it with: %s; Then set 'history: true', sync into a new table, and run: sfmirror import-history %s --from %s"
              .formatted(
                  String.join("; ", new Ddl(sql).rename(main.name(), newName)),
                  table.spec().object(),
                  newName));
    }
  }

  /** Throws if the Id is not the primary key, or a column would refuse sfmirror's first insert. */
  public void requireKeyAndNullableColumns() {
    Column id = main.find(Column.ID);
    // Without a column of Ids no statement helps, and RowsTable.requireIdColumn refuses it.
    if (id == null || !id.type().kind().isText()) {
      return;
    }
    checkKey(id);
    checkRequiredColumns();
    if (!faults.isEmpty()) {
      throw new Failure(
          Failure.Code.UNUSABLE_TABLE,
          "sfmirror cannot take over %s: %s.".formatted(main.name(), String.join(", and ", faults)),
          "Run: " + String.join("; ", statements) + ";");
    }
  }

  private boolean hasRepeats(Column id) {
    Field<Object> ids = Sql.column(id.name());
    return table.connection()
            .numbers(
                DSL.select(DSL.count(ids).minus(DSL.countDistinct(ids)))
                    .from(sql.table(main.name())))[0]
        > 0;
  }

  private boolean isPrimaryKey(Column id) {
    return catalog.primaryKey(main.name()).equals(List.of(id.name()));
  }

  private void checkKey(Column id) {
    if (!sql.dialect().hasKeys() || isPrimaryKey(id)) {
      return;
    }
    List<String> present = catalog.primaryKey(main.name());
    faults.add(
        id.name()
            + " is not its primary key"
            + (present.isEmpty()
                ? ""
                : " (first drop the key on " + String.join(", ", present) + ")"));
    statements.addAll(new Ddl(sql).addPrimaryKey(main.name(), id));
  }

  /**
   * sfmirror makes the columns of fields nullable itself. A trigger may fill one that a user has
   * added to sfmirror's own table.
   */
  private void checkRequiredColumns() {
    List<Column> loaded = table.loadedColumns(main);
    List<Column> notNull =
        main.columns().stream()
            .filter(column -> !column.nullable() && !loaded.contains(column))
            .filter(column -> !column.is(Column.ID))
            .toList();
    if (notNull.isEmpty() || table.wasCreatedBySfmirror()) {
      return;
    }
    List<String> withDefaults = catalog.columnsWithDefaults(main.name());
    for (Column column : notNull) {
      if (!withDefaults.contains(column.name())) {
        faults.add("no field fills " + column.name() + ", which allows no nulls");
        statements.addAll(ddlToAllowNull(column));
      }
    }
  }

  private List<String> ddlToAllowNull(Column column) {
    List<Catalog.BlockingIndex> indexes = catalog.blockingIndexes(main.name(), column);
    return Stream.of(
            indexes.stream().map(Catalog.BlockingIndex::before),
            new Ddl(sql).allowNull(main.name(), column).stream(),
            indexes.stream().flatMap(index -> Stream.ofNullable(index.after())))
        .flatMap(some -> some)
        .toList();
  }
}
