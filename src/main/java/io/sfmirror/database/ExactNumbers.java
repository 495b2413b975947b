package io.sfmirror.database;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.load.ColumnJson;
import io.sfmirror.database.schema.Part;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import io.sfmirror.rows.Batches;
import io.sfmirror.rows.Ids;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/**
 * The entries of one column in {@code _exact}, which has the text of the numbers that their columns
 * cannot hold.
 */
record ExactNumbers(ColumnCells cells) {
  private static final int CHARACTERS_PER_STATEMENT = 20_000;

  private Part main() {
    return cells.rows().layout().main();
  }

  private Condition hasEntry() {
    Column exact = main().find(Column.EXACT);
    return exact == null
        ? cells.sql().never()
        : Sql.textColumn(exact.name())
            .like(DSL.inline("%\"" + cells.name().replace("_", "!_") + "\":%"), '!')
            .and(cells.isAmongRowsOf(main()));
  }

  boolean exist() {
    return cells.anyRow(main(), hasEntry());
  }

  void remove() {
    forEachBatch(this::removeFrom);
  }

  /** For a column that is text by now, and has only the nearest value, or null. */
  void moveIntoColumn() {
    forEachBatch(
        batch -> {
          Map<String, @Nullable String> numbers = new TreeMap<>();
          batch.forEach(
              row -> numbers.put(row.getKey(), ColumnJson.map(row.getValue()).get(cells.name())));
          set(cells.part(), cells.name(), numbers);
          removeFrom(batch);
        });
  }

  private void removeFrom(List<Map.Entry<String, String>> batch) {
    Map<String, @Nullable String> kept = new TreeMap<>();
    batch.forEach(
        row -> kept.put(row.getKey(), ColumnJson.without(List.of(cells.name()), row.getValue())));
    set(main(), main().get(Column.EXACT).name(), kept);
  }

  /** Each entry has a row's key, and its {@code _exact}. */
  private void forEachBatch(Consumer<List<Map.Entry<String, String>>> action) {
    if (exist()) {
      cells.forEachPage(
          main(),
          main().get(Column.EXACT).name(),
          hasEntry(),
          page -> {
            Batches.bySize(
                    List.copyOf(page.entrySet()),
                    CHARACTERS_PER_STATEMENT,
                    row -> Ids.LENGTH + row.getValue().length())
                .forEach(action);
            return true;
          });
    }
  }

  private void set(Part part, String column, Map<String, @Nullable String> byKey) {
    SqlConnection connection = cells.rows().connection();
    Field<String> key = Sql.textColumn(part.id());
    connection.execute(
        DSL.update(connection.sql().table(part.name()))
            .set(Sql.textColumn(column), DSL.choose(key).mapValues(byKey))
            .where(key.in(byKey.keySet())));
  }
}
