package io.sfmirror.database.ordered;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Batches;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * Rows that travel inside statements, as one JSON literal in each. Trino plans that some twenty
 * times as fast as a list of VALUES.
 */
final class JsonRows {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  // What the statement around the JSON may take: each column's name up to four times, and its cast.
  private static final int CHARACTERS_A_COLUMN = 60;
  private static final int CHARACTERS_A_STATEMENT = 20_000;

  private final List<Column> columns;
  private final List<String> rows = new ArrayList<>();
  private long length;

  JsonRows(List<Column> columns) {
    this.columns = columns;
  }

  /** The values are spelled as {@link Values} spells them. */
  void add(@Nullable String[] values) {
    String row = encode(values);
    rows.add(row);
    length += row.length();
  }

  private String encode(@Nullable String[] values) {
    ArrayNode row = MAPPER.createArrayNode();
    for (int i = 0; i < values.length; i++) {
      String value = values[i];
      boolean isDatetime = columns.get(i).type().kind() == ValueKind.DATETIME;
      row.add(value != null && isDatetime ? value.replace('T', ' ') : value);
    }
    return row.toString();
  }

  /** How many characters the JSON has so far. */
  long length() {
    return length;
  }

  /** Whether a statement of this many characters has room for the row. */
  boolean fits(@Nullable String[] values, int longestStatement) {
    return lengthInLiteral(encode(values)) <= room(longestStatement);
  }

  /** With its comma. A quote is doubled in a literal. */
  private static long lengthInLiteral(String row) {
    return row.length() + row.chars().filter(c -> c == '\'').count() + 1;
  }

  private long room(int longestStatement) {
    return longestStatement
        - CHARACTERS_A_STATEMENT
        - columns.stream()
            .mapToLong(column -> 4L * column.name().length() + CHARACTERS_A_COLUMN)
            .sum();
  }

  /** Queries that together yield the rows, each short enough for a statement. */
  List<String> queries(Sql sql) {
    return Batches.bySize(rows, room(sql.dialect().largestPacket()), JsonRows::lengthInLiteral)
        .stream()
        .map(batch -> query(sql, batch))
        .toList();
  }

  private String query(Sql sql, List<String> batch) {
    return sql.render(
            Template.JSON_ROWS,
            Map.of(
                "json", sql.literal("[" + String.join(",", batch) + "]"),
                "columns", columns.stream().map(sql::variables).toList()))
        .get(0);
  }

  /** The statement that inserts the rows of one of the {@link #queries}. */
  String insert(Sql sql, String table, String query) {
    return sql.text(
            DSL.sql(
                "INSERT INTO {0} ({1}) ",
                sql.table(table),
                DSL.list(columns.stream().map(column -> Sql.column(column.name())).toList())))
        + query;
  }
}
