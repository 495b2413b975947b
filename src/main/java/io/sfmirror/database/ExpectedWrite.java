package io.sfmirror.database;

import io.sfmirror.checkpoint.LastWrites;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.schema.Layout;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.rows.Batches;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Record3;
import org.jooq.Select;
import org.jooq.impl.DSL;

/**
 * A write that should be found in a table, or in its versions.
 *
 * @param table the name of the object's table
 * @param layout where to look
 */
record ExpectedWrite(String table, Layout layout, LastWrites.Write write) {
  // Each takes two of a query's stages on Trino, which warns from 50 on.
  private static final int TABLES_PER_QUERY = 20;

  /** Asks for many at once, as every run does this for every table. */
  static List<ExpectedWrite> missingAmong(List<ExpectedWrite> all, SqlConnection connection) {
    List<ExpectedWrite> missing = new ArrayList<>();
    for (List<ExpectedWrite> batch : Batches.of(all, TABLES_PER_QUERY)) {
      long[] rows = new long[batch.size()];
      long[] written = new long[batch.size()];
      IntStream.range(0, batch.size())
          .boxed()
          .flatMap(i -> batch.get(i).counts(i, connection.sql()))
          .reduce(Select::unionAll)
          .map(connection::fetch)
          .orElse(List.of())
          .forEach(
              row -> {
                rows[row.value1()] += row.value2();
                written[row.value1()] += row.value3();
              });
      IntStream.range(0, batch.size())
          .filter(i -> written[i] == 0 && (rows[i] > 0 || !batch.get(i).write.mayBeGone()))
          .mapToObj(batch::get)
          .forEach(missing::add);
    }
    return missing;
  }

  /**
   * For each part: the index, how many rows have the Id, and how many of those have been written
   * since.
   */
  private Stream<Select<Record3<Integer, Integer, Integer>>> counts(int index, Sql sql) {
    return partsWithIds(layout)
        .map(
            part -> {
              Field<Object> id = Sql.column(part.get(Column.ID).name());
              Condition isWritten =
                  Sql.column(part.get(Column.SYNCED_AT).name()).ge(sql.timestamp(write.at()));
              return DSL.select(DSL.inline(index), DSL.count(), Sql.countWhere(isWritten))
                  .from(sql.table(part.name()))
                  .where(id.eq(DSL.inline((Object) write.id())));
            });
  }

  /** The further parts of a table of versions have only the version's key. */
  static Stream<Part> partsWithIds(Layout layout) {
    return layout.parts().stream()
        .filter(part -> part.find(Column.ID) != null && part.find(Column.SYNCED_AT) != null);
  }
}
