package io.sfmirror.database.sql;

import static java.util.Objects.requireNonNull;

import io.sfmirror.rows.Batches;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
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

/**
 * A set of Ids that stays in the target, as a query, so that memory does not grow with it. It is
 * worked out anew each time it is used.
 */
public final class IdSet {
  /** The alias of the set's rows in the outermost query. */
  public static final String ROW = "s";

  private static final int PAGE = 20_000;

  private final SqlConnection connection;
  private final String idColumn;
  // Both are given the alias of the row, as a set inside another needs one of its own. Without a
  // source, the set is empty.
  private final @Nullable Function<String, Table<?>> source;
  private final Function<String, Condition> condition;
  // State tables have sfmirror's collation. A table that was taken over may have another.
  private final boolean isOfStateTable;

  private IdSet(
      SqlConnection connection,
      String idColumn,
      @Nullable Function<String, Table<?>> source,
      Function<String, Condition> condition,
      boolean isOfStateTable) {
    this.isOfStateTable = isOfStateTable;
    this.connection = connection;
    this.idColumn = idColumn;
    this.source = source;
    this.condition = condition;
  }

  /** Known to be empty, so using it sends no statement. */
  public static IdSet none(SqlConnection connection) {
    return new IdSet(connection, "", null, row -> DSL.noCondition(), false);
  }

  public static IdSet from(
      SqlConnection connection, String idColumn, Function<String, Table<?>> source) {
    return new IdSet(connection, idColumn, source, row -> DSL.noCondition(), false);
  }

  public static IdSet ofTable(SqlConnection connection, String table, String idColumn) {
    return from(connection, idColumn, row -> connection.sql().table(table, row));
  }

  public static IdSet ofStateTable(SqlConnection connection, String table, String idColumn) {
    return new IdSet(
        connection,
        idColumn,
        row -> connection.sql().table(table, row),
        row -> DSL.noCondition(),
        true);
  }

  public static IdSet ofQuery(SqlConnection connection, Select<?> query, String idColumn) {
    return from(connection, idColumn, row -> query.asTable(DSL.unquotedName(row)));
  }

  public IdSet where(Function<String, Condition> further) {
    return new IdSet(
        connection,
        idColumn,
        source,
        row -> condition.apply(row).and(further.apply(row)),
        isOfStateTable);
  }

  private Field<Object> id(String row) {
    return Sql.column(row, idColumn);
  }

  public IdSet in(IdSet other) {
    return pointingTo(other, idColumn);
  }

  /** The rows whose lookup holds one of the other set's Ids. */
  public IdSet pointingTo(IdSet other, String lookup) {
    return other.isNone() ? other : where(row -> DSL.exists(matching(other, row, lookup)));
  }

  public IdSet notIn(IdSet other) {
    return notInAll(List.of(other));
  }

  /** The rows that at least one of the others lacks. */
  public IdSet notInAll(List<IdSet> others) {
    return others.stream().anyMatch(IdSet::isNone)
        ? this
        : where(
            row ->
                DSL.or(
                    others.stream()
                        .map(other -> DSL.notExists(matching(other, row, idColumn)))
                        .toList()));
  }

  /** The other set's rows whose Id is in this row's column. */
  private Select<?> matching(IdSet other, String row, String column) {
    Field<Object> value = Sql.column(row, column);
    boolean hasSameCollation = column.equals(idColumn) && isOfStateTable == other.isOfStateTable;
    Field<Object> id = hasSameCollation ? value : connection.sql().dialect().exactText(value);
    return other.where(inner -> other.id(inner).eq(id)).select(row + "x", List.of(DSL.inline(1)));
  }

  public IdSet among(List<String> ids) {
    return ids.isEmpty() ? none(connection) : where(row -> id(row).in(ids));
  }

  /** True if it is known to be empty without a query. */
  public boolean isNone() {
    return source == null;
  }

  public SelectConditionStep<org.jooq.Record> select(String row, List<? extends Field<?>> fields) {
    return DSL.select(fields).from(requireNonNull(source).apply(row)).where(condition.apply(row));
  }

  public Select<?> selectIds() {
    return select(ROW, List.of(id(ROW)));
  }

  public long count() {
    return isNone() ? 0 : connection.numbers(select(ROW, List.of(DSL.count())))[0];
  }

  public boolean isEmpty() {
    return first(1).isEmpty();
  }

  public List<String> first(int most) {
    return isNone() ? List.of() : connection.query(selectIds(), most, row -> row.getString(1));
  }

  /** Any one Id. The LIMIT lets the database stop at it, and not plan a join of everything. */
  public Optional<String> any() {
    return isNone()
        ? Optional.empty()
        : connection.firstRow(connection.sql().limit(selectIds(), 1), row -> row.getString(1));
  }

  /** The next Ids, in an order of the target's choosing. Null is the start. */
  public List<String> next(@Nullable String after, int most) {
    IdSet rest = after == null ? this : where(row -> id(row).gt(after));
    return isNone()
        ? List.of()
        : connection.query(
            rest.select(ROW, List.of(id(ROW))).orderBy(id(ROW)), most, row -> row.getString(1));
  }

  /** Hands over the Ids a page at a time. The action may use the table and its stage. */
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
    IdSet rest = this;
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

  /** Those of the Ids that it has. Unlike {@link #among}, it takes any number of them. */
  public Set<String> findAll(Collection<String> ids) {
    Set<String> found = new TreeSet<>();
    Batches.of(List.copyOf(ids), Batches.IDS_PER_STATEMENT)
        .forEach(batch -> found.addAll(among(batch).first(Integer.MAX_VALUE)));
    return found;
  }
}
