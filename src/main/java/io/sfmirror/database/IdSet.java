package io.sfmirror.database;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A set of Ids that stays in the database, as a query. */
public final class IdSet {
  private static final int PAGE = 20_000;

  private final DatabaseSession session;
  private final String id;
  // Each takes the alias of the row, so that sets can nest. No source means the empty set.
  private final @Nullable UnaryOperator<String> source;
  private final List<UnaryOperator<String>> conditions;

  IdSet(
      DatabaseSession session,
      String id,
      @Nullable UnaryOperator<String> source,
      List<UnaryOperator<String>> conditions) {
    this.session = session;
    this.id = id;
    this.source = source;
    this.conditions = conditions;
  }

  static IdSet none(DatabaseSession session) {
    return new IdSet(session, "", null, List.of());
  }

  static IdSet of(DatabaseSession session, Part part) {
    return of(session, part.name(), part.get(Column.ID).name());
  }

  static IdSet of(DatabaseSession session, String table, String idColumn) {
    return new IdSet(
        session,
        session.sql().quote(idColumn),
        row -> session.sql().table(table) + " " + row,
        List.of());
  }

  IdSet where(UnaryOperator<String> condition) {
    return new IdSet(
        session, id, source, Stream.concat(conditions.stream(), Stream.of(condition)).toList());
  }

  public IdSet in(IdSet other) {
    return other.isNone() ? other : where(row -> other.contains(row, id));
  }

  public IdSet notIn(IdSet other) {
    return other.isNone() ? this : where(row -> "NOT " + other.contains(row, id));
  }

  public IdSet among(List<String> ids) {
    return ids.isEmpty()
        ? none(session)
        : where(
            row ->
                ids.stream()
                    .map(session.sql()::literal)
                    .collect(joining(", ", row + "." + id + " IN (", ")")));
  }

  private String contains(String outer, String outerId) {
    String row = outer + "x";
    return "EXISTS ("
        + where(inner -> inner + "." + id + " = " + outer + "." + outerId).select(row, "1")
        + ")";
  }

  boolean isNone() {
    return source == null;
  }

  String select(String row, String what) {
    String filter =
        conditions.stream().map(condition -> condition.apply(row)).collect(joining(" AND "));
    return "SELECT "
        + what
        + " FROM "
        + requireNonNull(source).apply(row)
        + (filter.isEmpty() ? "" : " WHERE " + filter);
  }

  String sql() {
    return select("s", "s." + id);
  }

  public long count() {
    return isNone() ? 0 : session.number(select("s", "COUNT(*)"));
  }

  public List<String> first(int most) {
    return isNone() ? List.of() : session.query(sql(), most, row -> row.getString(1));
  }

  /** Hands over the Ids a page at a time. The action may use the session. */
  public void forEachPage(Consumer<List<String>> action) {
    forEachPage(row -> "1", row -> row.getString(1), action);
  }

  /** Reads further columns after the Id. The database's own order is used throughout. */
  <T> void forEachPage(
      UnaryOperator<String> columns,
      DatabaseSession.RowReader<T> reader,
      Consumer<List<T>> action) {
    IdSet rest = this;
    while (!rest.isNone()) {
      List<String> ids = new ArrayList<>();
      List<T> page =
          session.query(
              rest.select("s", "s." + id + ", " + columns.apply("s")) + " ORDER BY s." + id,
              PAGE,
              row -> {
                ids.add(row.getString(1));
                return reader.read(row);
              });
      if (!page.isEmpty()) {
        action.accept(page);
      }
      rest =
          page.size() < PAGE
              ? none(session)
              : where(row -> row + "." + id + " > " + session.sql().literal(ids.get(PAGE - 1)));
    }
  }
}
