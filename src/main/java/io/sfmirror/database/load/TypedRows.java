package io.sfmirror.database.load;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Values;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rows as Java values, for drivers that take them one by one. */
public class TypedRows {
  private static final int OBJECT_BYTES = 48;

  public final Part part;
  private final ColumnType[] types;
  private final List<@Nullable Object[]> rows = new ArrayList<>();
  private long size;

  public TypedRows(Part part) {
    this.part = part;
    types = part.columns().stream().map(Column::type).toArray(ColumnType[]::new);
  }

  public void add(@Nullable String[] values, int[] positions) {
    @Nullable Object[] row = new Object[positions.length];
    for (int i = 0; i < row.length; i++) {
      String value = values[positions[i]];
      if (value != null) {
        row[i] = typed(value, types[i]);
        size += OBJECT_BYTES + value.length();
      }
    }
    size += (long) Integer.BYTES * row.length;
    rows.add(row);
  }

  private static Object typed(String value, ColumnType type) {
    return switch (type.kind()) {
      case ID, TEXT -> value;
      case BOOLEAN -> value.equals(Values.TRUE);
      case INTEGER -> Long.valueOf(value);
      // DuckDB's appender wants the column's own scale.
      case DECIMAL ->
          type.scale() > 100 ? new BigDecimal(value) : new BigDecimal(value).setScale(type.scale());
      case DATE -> Values.date(value);
      case DATETIME ->
          LocalDateTime.of(Values.date(value), Values.time(value, Values.DATE_LENGTH + 1));
      case TIME -> Values.time(value, 0);
    };
  }

  /** About how many bytes of heap it takes. */
  public long size() {
    return size;
  }

  public List<@Nullable Object[]> rows() {
    return rows;
  }
}
