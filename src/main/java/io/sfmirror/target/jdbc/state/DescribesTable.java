package io.sfmirror.target.jdbc.state;

import static io.sfmirror.target.jdbc.schema.StateTable.FORMAT_VERSION;
import static io.sfmirror.target.jdbc.schema.StateTable.TABLE_NAME;
import static java.util.Objects.requireNonNull;

import io.sfmirror.describe.DescribeCodec;
import io.sfmirror.describe.StoredDescribe;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Batches;
import io.sfmirror.target.jdbc.schema.StateTable;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jooq.Field;
import org.jooq.Record2;
import org.jooq.impl.DSL;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * sfmirror_describes: the last describe of each table's object. Nothing is lost with a row of it,
 * as that is simply fetched again.
 */
public final class DescribesTable {
  private static final Logger LOG = LoggerFactory.getLogger(DescribesTable.class);
  private static final Field<String> STATE = StateTable.text("state");
  private static final int READ_PER_STATEMENT = 200;
  // A wide object's describe has 100 KB, and MySQL limits the size of a statement.
  private static final int WRITTEN_PER_STATEMENT = 10;

  private final SqlConnection connection;
  private final StateTable stored;

  public DescribesTable(SqlConnection connection) {
    this.connection = connection;
    this.stored = new StateTable(connection, "sfmirror_describes");
  }

  public void createIfMissing() {
    stored.createIfMissing(
        1,
        List.of(
            stored.nameColumn(TABLE_NAME),
            stored.column(FORMAT_VERSION, ValueKind.INTEGER),
            stored.column(STATE, ValueKind.TEXT)));
  }

  /**
   * By table name. Leaves out any that is damaged, or that another release wrote in another form.
   */
  public Map<String, StoredDescribe> find(List<String> tables) {
    Map<String, StoredDescribe> found = new HashMap<>();
    if (!stored.exists()) {
      return found;
    }
    for (List<String> batch : Batches.of(tables, READ_PER_STATEMENT)) {
      for (Record2<String, String> row :
          connection.fetch(
              DSL.select(TABLE_NAME, STATE)
                  .from(stored.table())
                  .where(
                      TABLE_NAME.in(batch),
                      FORMAT_VERSION.eq(StateTable.FORMAT),
                      STATE.isNotNull()))) {
        try {
          found.put(row.value1(), DescribeCodec.read(row.value2()));
        } catch (IllegalArgumentException e) {
          LOG.debug("The stored describe of {} cannot be read", row.value1(), e);
        }
      }
    }
    return found;
  }

  public void save(Map<String, StoredDescribe> byTable) {
    // In order of name, so that two runs do not deadlock.
    for (List<String> batch :
        Batches.of(byTable.keySet().stream().sorted().toList(), WRITTEN_PER_STATEMENT)) {
      Map<String, StoredDescribe> some = new TreeMap<>();
      batch.forEach(table -> some.put(table, requireNonNull(byTable.get(table))));
      connection.atomically(() -> stored.replaceAll(STATE, some, DescribeCodec::write));
    }
  }
}
