package io.sfmirror.database.state;

import static io.sfmirror.database.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.database.schema.StateTable.TABLE_NAME;
import static java.util.Objects.requireNonNull;

import io.sfmirror.database.schema.StateRows;
import io.sfmirror.database.schema.StateTable;
import io.sfmirror.database.schema.StateTable.PrimaryKey;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.describe.DescribeCodec;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.rows.Batches;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * sfmirror_describes: the last describe of each table's object. Nothing is lost with a row of it,
 * as that is simply fetched again.
 */
public record DescribesTable(SqlConnection connection) {
  private static final Logger LOG = LoggerFactory.getLogger(DescribesTable.class);

  /** {@code state} is the describe as JSON. */
  record Row(@PrimaryKey String tableName, String state) {}

  public static final StateTable<Row> TABLE = new StateTable<>("sfmirror_describes", Row.class);
  private static final int READ_PER_STATEMENT = 200;
  // A wide object's describe has 100 KB, and MySQL limits the size of a statement.
  private static final int WRITTEN_PER_STATEMENT = 10;

  /**
   * By table name. Leaves out any that is damaged, or that another release wrote in another form.
   */
  public Map<String, StoredDescribe> find(List<String> tables) {
    Map<String, StoredDescribe> found = new HashMap<>();
    StateRows<Row> stored = TABLE.on(connection);
    if (!stored.exists()) {
      return found;
    }
    for (List<String> batch : Batches.of(tables, READ_PER_STATEMENT)) {
      for (Row row :
          stored.read(
              TABLE_NAME.in(batch),
              FORMAT_VERSION.eq(StateTable.FORMAT),
              TABLE.text("state").isNotNull())) {
        try {
          found.put(row.tableName, DescribeCodec.read(row.state));
        } catch (IllegalArgumentException e) {
          LOG.debug("The stored describe of {} cannot be read", row.tableName, e);
        }
      }
    }
    return found;
  }

  public void save(Map<String, StoredDescribe> byTable) {
    // In order of name, so that two runs do not deadlock.
    for (List<String> batch :
        Batches.of(byTable.keySet().stream().sorted().toList(), WRITTEN_PER_STATEMENT)) {
      List<Row> rows =
          batch.stream()
              .map(table -> new Row(table, DescribeCodec.write(requireNonNull(byTable.get(table)))))
              .toList();
      connection.atomically(
          () -> TABLE.on(connection).replace(List.of(TABLE_NAME.in(batch)), rows));
    }
  }
}
