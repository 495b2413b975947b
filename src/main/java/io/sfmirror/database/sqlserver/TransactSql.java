package io.sfmirror.database.sqlserver;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import java.sql.SQLException;
import java.sql.Statement;
import java.util.stream.Stream;
import org.jooq.Configuration;
import org.jooq.ExecuteContext;
import org.jooq.ExecuteListener;
import org.jooq.ExecuteType;
import org.jooq.False;
import org.jooq.Param;
import org.jooq.QueryPart;
import org.jooq.Select;
import org.jooq.True;
import org.jooq.VisitContext;
import org.jooq.VisitListener;
import org.jooq.conf.ParamType;
import org.jooq.exception.DataAccessException;
import org.jooq.impl.DSL;
import org.jooq.impl.QOM;
import org.jspecify.annotations.Nullable;

/**
 * jOOQ's open-source edition has no dialect for SQL Server. Its standard SQL will do, once literals
 * and limits are spelled as SQL Server needs them.
 */
final class TransactSql {
  private TransactSql() {}

  static Configuration adapt(Configuration standard) {
    return standard
        .derive(VisitListener.onVisitStart(TransactSql::respell))
        .derive(ExecuteListener.onExecuteEnd(TransactSql::finishWrite));
  }

  private static void respell(VisitContext visit) {
    QueryPart part = visit.queryPart();
    if (part instanceof True) {
      visit.queryPart(DSL.raw("1 = 1"));
    } else if (part instanceof False
        || (part instanceof QOM.InList<?> in && in.$list().isEmpty())) {
      visit.queryPart(DSL.raw("1 = 0"));
    } else if (part instanceof Select<?> select && select.$limit() != null) {
      visit.queryPart(withFetch(select));
    } else if (part instanceof Param<?> param
        && (param.isInline() || visit.context().paramType() == ParamType.INLINED)) {
      String literal = literal(param);
      if (literal != null) {
        visit.queryPart(DSL.raw(literal));
      }
    }
  }

  /**
   * There is no LIMIT. FETCH needs an OFFSET, and that an ORDER BY, for which a constant will do.
   */
  private static QueryPart withFetch(Select<?> select) {
    return DSL.sql(
        "{0}"
            + (select.$orderBy().isEmpty() ? " order by (select null)" : "")
            + " offset {1} rows fetch next {2} rows only",
        select.$limit(null).$offset(null),
        requireNonNullElse(select.$offset(), DSL.inline(0)),
        select.$limit());
  }

  /** Null if jOOQ's own spelling is right. */
  private static @Nullable String literal(Param<?> param) {
    Object value = param.getValue();
    if (value instanceof String text) {
      return literal(text);
    }
    if (value instanceof Boolean flag) {
      return flag ? "1" : "0";
    }
    // A CASE whose every result is a bare NULL is refused.
    return value == null ? "CAST(NULL AS NVARCHAR(1))" : null;
  }

  /**
   * Without the N, characters outside the database's code page become question marks. And inside a
   * literal, the server drops a backslash together with a line break that follows it, so the text
   * is split between the two.
   */
  private static String literal(String text) {
    String[] pieces = text.split("(?<=\\\\)(?=[\\r\\n])", -1);
    String joined =
        Stream.of(pieces)
            .map(piece -> "N'" + piece.replace("'", "''") + "'")
            .collect(joining(" + "));
    // Joined text is cut at 4,000 characters, unless it begins with a MAX type.
    return pieces.length == 1 ? joined : "(CAST(N'' AS NVARCHAR(MAX)) + " + joined + ")";
  }

  private static void finishWrite(ExecuteContext executed) {
    if (executed.type() == ExecuteType.WRITE) {
      try {
        readRemainingResults(requireNonNull(executed.statement()));
      } catch (SQLException e) {
        throw new DataAccessException("A write failed", e);
      }
    }
  }

  /**
   * A user's trigger can write some rows and then fail, which rolls the transaction back. The
   * driver reports only the count of those rows at first, and drops the error if nobody reads on.
   * The checkpoint would then be committed without its rows.
   */
  static void readRemainingResults(Statement executed) throws SQLException {
    boolean hasMore = true;
    while (hasMore) {
      hasMore = executed.getMoreResults() || executed.getUpdateCount() != -1;
    }
  }
}
