package io.sfmirror.database.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.JdbcStatement;
import io.sfmirror.database.load.Loader;
import io.sfmirror.database.load.PacketLimit;
import io.sfmirror.database.load.RowBatch;
import io.sfmirror.database.load.TextBatch;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.SqlConnection;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Loads by LOAD DATA, or else by multi-row INSERT. max_allowed_packet bounds each value of the
 * first, and a whole statement of the second.
 */
record MySqlLoader(boolean usesLoadData) implements Loader {
  @Override
  public RowBatch newBatch(Part part) {
    return usesLoadData ? new LoadDataBatch(part) : new InsertBatch(part);
  }

  @Override
  public Optional<String> refusal(Part part, @Nullable String[] values, int largestPacket) {
    Stream<String> sent = Stream.of(values).map(value -> requireNonNullElse(value, ""));
    boolean fits =
        usesLoadData
            ? sent.allMatch(value -> bytes(value) <= largestPacket)
            : sent.mapToLong(value -> bytes(value) + TextBatch.escapesIn(value)).sum()
                    + PacketLimit.overhead(values.length)
                <= largestPacket;
    return fits
        ? Optional.empty()
        : Optional.of(
            "The row is too large for the database's max_allowed_packet of "
                + largestPacket
                + " bytes. Raise that limit");
  }

  private static long bytes(String value) {
    return value.getBytes(UTF_8).length;
  }

  private static final class LoadDataBatch extends TextBatch {
    LoadDataBatch(Part part) {
      super(part, Format.TABS);
    }

    @Override
    public void write(SqlConnection connection) {
      String text =
          statement(
              connection.sql(),
              "LOAD DATA LOCAL INFILE 'stream' INTO TABLE {0} CHARACTER SET utf8mb4 ({1})");
      connection.send(
          text,
          statement -> {
            // The driver takes a stream only under this setting, and then ignores the server's file
            // name.
            RuntimeProperty<Boolean> anyFile =
                connection
                    .jdbc()
                    .unwrap(JdbcConnection.class)
                    .getPropertySet()
                    .getBooleanProperty(PropertyKey.allowLoadLocalInfile);
            JdbcStatement mysql = statement.unwrap(JdbcStatement.class);
            mysql.setLocalInfileInputStream(stream());
            anyFile.setValue(true);
            try {
              statement.execute(text);
            } finally {
              anyFile.setValue(false);
            }
            // LOAD DATA LOCAL turns errors into warnings, and stores what it can.
            SQLWarning warning = statement.getWarnings();
            if (warning != null) {
              throw new SQLException(warning.getMessage(), "HY000", warning.getErrorCode());
            }
            return true;
          });
    }
  }

  /** Loads MySQL by one INSERT of many rows, for servers that do not allow LOAD DATA. */
  private static final class InsertBatch extends TextBatch {
    InsertBatch(Part part) {
      super(part, Format.VALUES);
    }

    /**
     * The rows are already escaped, as doing that through jOOQ would slow every load. The last
     * one's comma is left off.
     */
    @Override
    public void write(SqlConnection connection) {
      StringBuilder text =
          new StringBuilder(statement(connection.sql(), "INSERT INTO {0} ({1}) VALUES "));

      pieces().forEach(piece -> text.append(new String(piece.bytes, 0, piece.size, UTF_8)));
      connection.execute(text.substring(0, text.length() - 1));
    }
  }
}
