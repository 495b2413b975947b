package io.sfmirror.benchmark;

import com.microsoft.sqlserver.jdbc.ISQLServerBulkData;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopy;
import com.microsoft.sqlserver.jdbc.SQLServerBulkCopyOptions;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One bulk copy of {@link Target#writeFile}'s file by Microsoft's driver, with typed values. */
final class BareBulkCopy implements ISQLServerBulkData {
  private final ResultSetMetaData columns;
  private final int[] types;
  private final BufferedReader file;
  private String line;

  private BareBulkCopy(ResultSetMetaData columns, BufferedReader file) throws SQLException {
    this.columns = columns;
    this.file = file;
    types = new int[columns.getColumnCount()];
    for (int i = 0; i < types.length; i++) {
      types[i] = columns.getColumnType(i + 1);
    }
  }

  static void load(Connection connection, Path path, String table)
      throws SQLException, IOException {
    try (BufferedReader file = Files.newBufferedReader(path);
        Statement statement = connection.createStatement();
        SQLServerBulkCopy copy = new SQLServerBulkCopy(connection)) {
      SQLServerBulkCopyOptions options = new SQLServerBulkCopyOptions();
      options.setBulkCopyTimeout(0);
      copy.setBulkCopyOptions(options);
      copy.setDestinationTableName(table);
      copy.writeToServer(
          new BareBulkCopy(
              statement.executeQuery("SELECT TOP 0 * FROM " + table).getMetaData(), file));
    }
  }

  private interface Lookup<T> {
    T get() throws SQLException;
  }

  private static <T> T get(Lookup<T> lookup) {
    try {
      return lookup.get();
    } catch (SQLException e) {
      throw new IllegalStateException(e);
    }
  }

  @Override
  public Set<Integer> getColumnOrdinals() {
    return IntStream.rangeClosed(1, types.length).boxed().collect(Collectors.toSet());
  }

  @Override
  public String getColumnName(int column) {
    return get(() -> columns.getColumnName(column));
  }

  @Override
  public int getColumnType(int column) {
    return types[column - 1];
  }

  @Override
  public int getPrecision(int column) {
    return get(() -> columns.getPrecision(column));
  }

  @Override
  public int getScale(int column) {
    return get(() -> columns.getScale(column));
  }

  @Override
  public boolean next() {
    try {
      line = file.readLine();
      return line != null;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Object[] getRowData() {
    String[] values = line.split("\t");
    Object[] row = new Object[values.length];
    for (int i = 0; i < row.length; i++) {
      row[i] = values[i].equals("\\N") ? null : typed(types[i], values[i]);
    }
    return row;
  }

  private static Object typed(int type, String value) {
    return switch (type) {
      case Types.BIT -> value.equals("1");
      case Types.BIGINT -> Long.valueOf(value);
      case Types.DECIMAL, Types.NUMERIC -> new BigDecimal(value);
      case Types.TIMESTAMP -> Timestamp.valueOf(value.replace('T', ' '));
      default -> value;
    };
  }
}
