package io.sfmirror.database.schema;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.rows.Batches;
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
  private static final int TABLE_NAME_COLUMN = 9;

  private final Map<String, Relation> relations = new HashMap<>();
  private final Set<String> namesInAnyCase = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
  private final Map<String, List<Column>> columns = new HashMap<>();

  private CatalogSnapshot(SqlConnection connection) {
    super(connection);
  }

  /**
   * Lists the schema's tables, and the columns of those given, unless the database is to be asked
   * table by table.
   */
  public static Catalog read(SqlConnection connection, List<String> withColumns) {
    int batch = connection.sql().properties().catalogBatch();
    if (batch <= 0) {
      return new Catalog(connection);
    }
    CatalogSnapshot snapshot = new CatalogSnapshot(connection);
    snapshot.listTables();
    Batches.of(withColumns.stream().flatMap(snapshot::withParts).toList(), batch)
        .forEach(snapshot::readColumns);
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
    for (Map.Entry<String, Column> found :
        lookUp(
            Template.FIND_COLUMNS,
            tables,
            row -> Map.entry(row.getString(TABLE_NAME_COLUMN), column(row)))) {
      columns.computeIfAbsent(found.getKey(), table -> new ArrayList<>()).add(found.getValue());
    }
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
  public List<Column> columns(String name) {
    List<Column> read = columns.get(name);
    return read != null ? read : super.columns(name);
  }
}
