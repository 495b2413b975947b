package io.sfmirror.database.ordered;

import static java.util.Objects.requireNonNull;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.database.sql.SqlConnection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.QueryPart;
import org.jooq.Record;
import org.jooq.Result;
import org.jooq.SQLDialect;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * Answers several small queries in one statement, and keeps the answers until the next write.
 *
 * <p>To learn the queries, it starts each read and stops it as it is about to send its first. When
 * the reads later run for real, they find their answers here. So the code that reads knows nothing
 * of this, and a query that was not foreseen is simply sent by itself.
 *
 * <p>It pays off on Trino, where each statement takes a good part of a second.
 */
final class ReadAhead {
  /** Stops a read. A query from a template is only known as text, and has no {@code select}. */
  private static final class FirstQuery extends RuntimeException {
    private final String text;
    private final transient @Nullable Select<?> select;

    FirstQuery(String text, @Nullable Select<?> select) {
      super(null, null, false, false);
      this.text = text;
      this.select = select;
    }

    /** Of a template's query, the columns are unknown. So it only shows whether it has rows. */
    int columns() {
      return select == null ? 0 : select.getSelect().size();
    }
  }

  private final SqlConnection connection;
  // By the text of the query, its rows with each value as text.
  private final Map<String, List<@Nullable String[]>> answers = new HashMap<>();
  private boolean isLearning;

  ReadAhead(SqlConnection connection) {
    this.connection = connection;
  }

  void answer(List<Runnable> reads) {
    answers.clear();
    List<FirstQuery> queries = firstQueriesOf(reads);
    if (queries.size() < 2) {
      return;
    }

    int width = queries.stream().mapToInt(FirstQuery::columns).max().orElseThrow();
    String all =
        IntStream.range(0, queries.size())
            .mapToObj(i -> numbered(queries.get(i), i, width))
            .reduce(Select::unionAll)
            .map(connection.sql()::text)
            .orElseThrow();
    try {
      List<Map.Entry<Integer, @Nullable String[]>> rows =
          connection.query(all, Integer.MAX_VALUE, row -> read(row, queries));
      queries.forEach(query -> answers.put(query.text, new ArrayList<>()));
      rows.forEach(
          row -> requireNonNull(answers.get(queries.get(row.getKey()).text)).add(row.getValue()));
    } catch (DatabaseFailure e) {
      if (!connection.isUsable()) {
        throw e;
      }
      // Sent by itself, the query that is to blame gets its own explanation.
      LoggerFactory.getLogger(ReadAhead.class).debug("The queries are sent one by one", e);
    }
  }

  private List<FirstQuery> firstQueriesOf(List<Runnable> reads) {
    Map<String, FirstQuery> queries = new LinkedHashMap<>();
    isLearning = true;
    try {
      for (Runnable read : reads) {
        try {
          read.run();
        } catch (FirstQuery query) {
          queries.put(query.text, query);
        }
      }
    } finally {
      isLearning = false;
    }
    return List.copyOf(queries.values());
  }

  /** Yields the query's number and its values as text, filled up with nulls to the width. */
  private static Select<Record> numbered(FirstQuery query, int number, int width) {
    List<Field<Object>> own =
        IntStream.range(0, query.columns()).mapToObj(i -> Sql.column("c" + i)).toList();
    List<Field<?>> fields = new ArrayList<>(List.of(DSL.inline(number)));
    for (int i = 0; i < width; i++) {
      fields.add((i < own.size() ? own.get(i) : DSL.field("NULL")).cast(SQLDataType.VARCHAR));
    }
    QueryPart text = DSL.raw(query.text);
    return DSL.select(fields)
        .from(
            own.isEmpty()
                ? DSL.table("({0}) q", text)
                : DSL.table("({0}) q ({1})", text, DSL.list(own)));
  }

  private static Map.Entry<Integer, @Nullable String[]> read(
      ResultSet row, List<FirstQuery> queries) throws SQLException {
    int number = row.getInt(1);
    @Nullable String[] values = new String[queries.get(number).columns()];
    for (int i = 0; i < values.length; i++) {
      values[i] = row.getString(i + 2);
    }
    return Map.entry(number, values);
  }

  /** Empty if the query has to be sent. */
  Optional<Result<Record>> rowsOf(Select<?> select) {
    if (answers.isEmpty() && !isLearning) {
      return Optional.empty();
    }
    return lookUp(connection.sql().text(select), select)
        .map(
            rows -> {
              DSLContext jooq = DSL.using(SQLDialect.DEFAULT);
              Result<Record> result = jooq.newResult(select.getSelect());
              for (@Nullable String[] values : rows) {
                Record record = jooq.newRecord(select.getSelect());
                record.fromArray((Object[]) values);
                result.add(record);
              }
              return result;
            });
  }

  /** For a query from a template. */
  boolean hasNoRows(String text) {
    return lookUp(text, null).filter(List::isEmpty).isPresent();
  }

  private Optional<List<@Nullable String[]>> lookUp(String text, @Nullable Select<?> select) {
    if (isLearning) {
      throw new FirstQuery(text, select);
    }
    return Optional.ofNullable(answers.get(text));
  }

  void forget() {
    answers.clear();
  }
}
