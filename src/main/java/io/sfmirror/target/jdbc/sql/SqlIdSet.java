package io.sfmirror.target.jdbc.sql;

import static java.util.Objects.requireNonNull;

import io.sfmirror.target.IdSet;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.SelectConditionStep;
import org.jooq.Table;
import org.jooq.impl.DSL;
import org.jspecify.annotations.Nullable;

/** A set of Ids as a query that is not run until it is needed. */
public final class SqlIdSet implements IdSet {
  /** The alias of the set's rows in the outermost query. */
  public static final String ROW = "s";

  private static final int PAGE = 20_000;

  private final SqlConnection connection;
  private final String idColumn;
  // Both are given the alias of the row, as a set inside another needs one of its own. Without a
  // source, the set is empty.
  private final @Nullable Function<String, Table<?>> source;
  private final Function<String, Condition> condition;

  private SqlIdSet(
      SqlConnection connection,
      String idColumn,
      @Nullable Function<String, Table<?>> source,
      Function<String, Condition> condition) {
    this.connection = connection;
    this.idColumn = idColumn;
    this.source = source;
    this.condition = condition;
  }

  /** Known to be empty, so using it sends no statement. */
  public static SqlIdSet none(SqlConnection connection) {
    return new SqlIdSet(connection, "", null, row -> DSL.noCondition());
  }

  public static SqlIdSet from(
      SqlConnection connection, String idColumn, Function<String, Table<?>> source) {
    return new SqlIdSet(connection, idColumn, source, row -> DSL.noCondition());
  }

  public static SqlIdSet ofTable(SqlConnection connection, String table, String idColumn) {
    return from(connection, idColumn, row -> connection.sql().table(table, row));
  }

  public static SqlIdSet ofQuery(SqlConnection connection, Select<?> query, String idColumn) {
    return from(connection, idColumn, row -> query.asTable(DSL.unquotedName(row)));
  }

  public SqlIdSet where(Function<String, Condition> further) {
    return new SqlIdSet(
        connection, idColumn, source, row -> condition.apply(row).and(further.apply(row)));
  }

  private Field<Object> id(String row) {
    return Sql.column(row, idColumn);
  }

  @Override
  public SqlIdSet in(IdSet other) {
    return pointingTo(other, idColumn);
  }

  /** The rows whose lookup holds one of the other set's Ids. */
  public SqlIdSet pointingTo(IdSet other, String lookup) {
    SqlIdSet set = (SqlIdSet) other;
    return set.isNone()
        ? set
        : where(row -> DSL.exists(set.matching(row, Sql.column(row, lookup))));
  }

  @Override
  public SqlIdSet notIn(IdSet other) {
    return notInAll(List.of((SqlIdSet) other));
  }

  /** The rows that at least one of the others lacks. */
  public SqlIdSet notInAll(List<SqlIdSet> others) {
    return others.stream().anyMatch(SqlIdSet::isNone)
        ? this
        : where(
            row ->
                DSL.or(
                    others.stream()
                        .map(other -> DSL.notExists(other.matching(row, id(row))))
                        .toList()));
  }

  private Select<?> matching(String outerRow, Field<Object> outerId) {
    return where(row -> id(row).eq(outerId)).select(outerRow + "x", List.of(DSL.inline(1)));
  }

  @Override
  public SqlIdSet among(List<String> ids) {
    return ids.isEmpty() ? none(connection) : where(row -> id(row).in(ids));
  }

  public boolean isNone() {
    return source == null;
  }

  public SelectConditionStep<org.jooq.Record> select(String row, List<? extends Field<?>> fields) {
    return DSL.select(fields).from(requireNonNull(source).apply(row)).where(condition.apply(row));
  }

  public Select<?> selectIds() {
    return select(ROW, List.of(id(ROW)));
  }

  @Override
  public long count() {
    return isNone() ? 0 : connection.numbers(select(ROW, List.of(DSL.count())))[0];
  }

  @Override
  public List<String> first(int most) {
    return isNone() ? List.of() : connection.query(selectIds(), most, row -> row.getString(1));
  }

  /** Any one Id. The LIMIT lets the database stop at it, and not plan a join of everything. */
  public Optional<String> any() {
    return isNone()
        ? Optional.empty()
        : connection
            .query(select(ROW, List.of(id(ROW))).limit(DSL.inline(1)), 1, row -> row.getString(1))
            .stream()
            .findFirst();
  }

  @Override
  public List<String> next(@Nullable String after, int most) {
    SqlIdSet rest = after == null ? this : where(row -> id(row).gt(after));
    return isNone()
        ? List.of()
        : connection.query(
            rest.select(ROW, List.of(id(ROW))).orderBy(id(ROW)), most, row -> row.getString(1));
  }

  @Override
  public void forEachPage(Consumer<List<String>> action) {
    forEachPage(List.of(), row -> true, action);
  }

  /**
   * Hands over the Ids of the rows that pass a test. It can read the further columns, which follow
   * the Id.
   */
  public void forEachPage(
      List<Field<Object>> further,
      SqlConnection.RowReader<Boolean> test,
      Consumer<List<String>> action) {
    List<Field<Object>> fields = Stream.concat(Stream.of(id(ROW)), further.stream()).toList();
    SqlIdSet rest = this;
    while (!rest.isNone()) {
      List<String> passed = new ArrayList<>();
      List<String> page =
          connection.query(
              rest.select(ROW, fields).orderBy(id(ROW)),
              PAGE,
              row -> {
                if (test.read(row)) {
                  passed.add(row.getString(1));
                }
                return row.getString(1);
              });
      if (!passed.isEmpty()) {
        action.accept(passed);
      }
      // The database both sorts and compares, so it does not matter in which order it keeps the
      // Ids.
      rest = page.size() < PAGE ? none(connection) : where(row -> id(row).gt(page.get(PAGE - 1)));
    }
  }
}
