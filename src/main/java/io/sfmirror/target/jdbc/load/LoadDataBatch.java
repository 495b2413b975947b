package io.sfmirror.target.jdbc.load;

import com.mysql.cj.conf.PropertyKey;
import com.mysql.cj.conf.RuntimeProperty;
import com.mysql.cj.jdbc.JdbcConnection;
import com.mysql.cj.jdbc.JdbcStatement;
import io.sfmirror.target.jdbc.schema.Part;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.io.ByteArrayInputStream;
import java.sql.SQLException;
import java.sql.SQLWarning;

/** Loads MySQL and MariaDB by LOAD DATA, from a stream. */
final class LoadDataBatch extends TextBatch {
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
          mysql.setLocalInfileInputStream(new ByteArrayInputStream(bytes(), 0, size()));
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
