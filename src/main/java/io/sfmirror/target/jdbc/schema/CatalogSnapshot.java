package io.sfmirror.target.jdbc.schema;

import io.sfmirror.rows.Batches;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.dialect.TemplateFiles;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/**
 * The catalog as it was at one moment, read in a few statements for all tables together. Whatever
 * it does not know, it asks the database.
 */
public final class CatalogSnapshot extends Catalog {
  private static final int TABLES_PER_QUERY = 100;
  private static final int TABLE_NAME_COLUMN = 9;

  private final Map<String, Relation> relations = new HashMap<>();
  private final Set<String> namesInAnyCase = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, List<Column>> columns = new HashMap<>();

  private CatalogSnapshot(SqlConnection connection) {
    super(connection);
  }

  /**
   * Lists the schema's tables, and the columns of those given. If the user's own find-table.sql has
   * no list-tables.sql beside it, the database may not understand ours, so nothing is read ahead.
   */
  public static Catalog read(SqlConnection connection, List<String> withColumns) {
    TemplateFiles templates = connection.sql().templates();
    if (templates.isOverridden(Template.FIND_TABLE)
        && !templates.isOverridden(Template.LIST_TABLES)) {
      return new Catalog(connection);
    }
    CatalogSnapshot snapshot = new CatalogSnapshot(connection);
    snapshot.listTables();
    if (templates.hasSection(Template.FIND_COLUMNS, "tables")) {
      Batches.of(withColumns.stream().flatMap(snapshot::withParts).toList(), TABLES_PER_QUERY)
          .forEach(snapshot::readColumns);
    }
    return snapshot;
  }

  private void listTables() {
    connection
        .query(
            Template.LIST_TABLES, aboutSchema(), row -> Map.entry(row.getString(2), relation(row)))
        .forEach(table -> relations.put(table.getKey(), table.getValue()));
    namesInAnyCase.addAll(relations.keySet());
  }

  /** The table or view if it exists, and the parts of a wide object. */
  private Stream<String> withParts(String table) {
    Stream<String> parts =
        Stream.iterate(0, i -> i + 1).map(i -> WideTable.partName(sql.names(), table, i));
    return Stream.concat(Stream.of(table), parts).takeWhile(relations::containsKey);
  }

  private void readColumns(List<String> tables) {
    lookUp(
            Template.FIND_COLUMNS,
            tables,
            row -> Map.entry(row.getString(TABLE_NAME_COLUMN), column(row)))
        .forEach(
            column ->
                columns
                    .computeIfAbsent(column.getKey(), table -> new ArrayList<>())
                    .add(column.getValue()));
  }

  /** Whether a name in another letter case means the same table is for the database to say. */
  @Override
  Relation relation(String name) {
    Relation listed = relations.get(name);
    return listed != null
        ? listed
        : namesInAnyCase.contains(name) ? super.relation(name) : Relation.NONE;
  }

  @Override
  List<Column> columns(String name) {
    List<Column> read = columns.get(name);
    return read != null ? read : super.columns(name);
  }
}
