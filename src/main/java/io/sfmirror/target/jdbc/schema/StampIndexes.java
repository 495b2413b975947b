package io.sfmirror.target.jdbc.schema;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.DatabaseFailure;
import io.sfmirror.target.jdbc.sql.SqlConnection;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * sfmirror's own indexes on the stamps. A large first load goes without them, as building an index
 * at the end is quicker than keeping it up row by row.
 *
 * <p>If the load dies, the next run builds them: until a run has succeeded on a table, {@link
 * ColumnDesign} adds any that it lacks.
 */
public final class StampIndexes {
  private static final Logger LOG = LoggerFactory.getLogger(StampIndexes.class);

  private StampIndexes() {}

  /** Returns the statements that build the dropped indexes again. */
  public static List<String> drop(ObjectTable table) {
    SqlConnection connection = table.connection();
    Ddl ddl = new Ddl(connection.sql());
    List<String> rebuild = new ArrayList<>();
    for (FieldDescription stamp : table.spec().changeFields().indexed()) {
      Column column = table.column(stamp);
      String part = table.layout().partOf(column.name()).name();
      String index = connection.sql().names().derived(part, column.name());
      List<String> drop = ddl.dropIndex(part, index);
      List<String> create = ddl.createIndex(part, index, List.of(column));
      if (!drop.isEmpty()
          && !create.isEmpty()
          && new Catalog(connection).indexNames(part).contains(index)
          && tryToRun(connection, drop)) {
        rebuild.addAll(create);
      }
    }
    return rebuild;
  }

  /** A reader may hold the table, or the user may not own it. The load does not depend on this. */
  private static boolean tryToRun(SqlConnection connection, List<String> drop) {
    try {
      connection.execute(drop);
      return true;
    } catch (DatabaseFailure e) {
      if (!connection.isUsable()) {
        throw e;
      }
      LOG.debug("An index stays during the load", e);
      return false;
    }
  }
}
