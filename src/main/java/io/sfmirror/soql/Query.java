package io.sfmirror.soql;

import static java.util.stream.Collectors.joining;

import io.sfmirror.checkpoint.Watermark;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.failure.NotReplicable;
import io.sfmirror.rows.Ids;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What to read from one object. The first field is the Id.
 *
 * @param conditions SOQL conditions that must all hold
 * @param span the stretch of time, kept apart so that it can be halved
 */
public record Query(
    ObjectDescription object,
    List<FieldDescription> fields,
    List<String> conditions,
    @Nullable Span span,
    @Nullable String afterId,
    @Nullable String upToId) {
  private static final Pattern NAME = Pattern.compile("[A-Za-z]\\w*");

  public record Span(String field, Instant from, @Nullable Instant before) {}

  public static Query of(ObjectDescription object, List<FieldDescription> fields) {
    requireValidNames(object, fields);
    return new Query(object, fields, List.of(), null, null, null);
  }

  public static Query idsOf(ObjectDescription object) {
    FieldDescription id = object.field("Id");
    if (id == null) {
      throw new NotReplicable(object.name(), "it has no Id field");
    }
    return of(object, List.of(id));
  }

  /** SOQL cannot quote names, so anything but a plain one is refused. */
  public static void requireValidNames(ObjectDescription object, List<FieldDescription> fields) {
    for (String name :
        Stream.concat(Stream.of(object.name()), fields.stream().map(FieldDescription::name))
            .toList()) {
      if (!NAME.matcher(name).matches()) {
        throw new NotReplicable(object.name(), "'" + name + "' is not a valid API name");
      }
    }
  }

  public String name() {
    return object.name();
  }

  public Query where(@Nullable String condition) {
    if (condition == null) {
      return this;
    }
    List<String> all = Stream.concat(conditions.stream(), Stream.of(condition)).toList();
    return new Query(object, fields, all, span, afterId, upToId);
  }

  public Query since(FieldDescription field, Watermark start) {
    return start.isTime()
        ? during(new Span(field.name(), start.time(), null))
        : where(field.name() + " >= " + start);
  }

  public Query withIds(List<String> ids) {
    return whereIn("Id", ids);
  }

  public Query childrenOf(List<String> parentIds, FieldDescription lookup) {
    requireValidNames(object, List.of(lookup));
    return whereIn(lookup.name(), parentIds);
  }

  /** False for an object that lets a query name only one Id. */
  public boolean takesListsOfIds() {
    return RequiredFilter.of(object).map(RequiredFilter::takesLists).orElse(true);
  }

  private Query whereIn(String field, List<String> ids) {
    if (ids.size() == 1 && !takesListsOfIds()) {
      return where(field + " = " + literal(ids.get(0)));
    }
    return where(ids.stream().map(this::literal).collect(joining(",", field + " IN (", ")")));
  }

  public Query select(List<FieldDescription> others) {
    return new Query(object, others, conditions, span, afterId, upToId);
  }

  public Query idsOnly() {
    return select(fields.subList(0, 1));
  }

  public Query during(Span other) {
    return new Query(object, fields, conditions, other, afterId, upToId);
  }

  public Query between(@Nullable String after, @Nullable String upTo) {
    return new Query(object, fields, conditions, span, after, upTo);
  }

  public List<String> fieldNames() {
    return fields.stream().map(FieldDescription::name).toList();
  }

  /** The WHERE clause's condition, or null. */
  public @Nullable String filter() {
    List<String> all = new ArrayList<>();
    if (span != null) {
      all.add(span.field + " >= " + span.from);
      if (span.before != null) {
        all.add(span.field + " < " + span.before);
      }
    }
    all.addAll(conditions);
    if (afterId != null) {
      all.add("Id > " + literal(afterId));
    }
    if (upToId != null) {
      all.add("Id <= " + literal(upToId));
    }
    return all.isEmpty() ? null : String.join(" AND ", all);
  }

  public String soql() {
    return statement(String.join(", ", fieldNames()), scope());
  }

  public String countSoql() {
    return statement("COUNT()", scope());
  }

  /** Asks for the number of rows, the lowest Id and the highest, as expr0, expr1 and expr2. */
  public String countAndEdgesSoql() {
    return statement("COUNT(Id), MIN(Id), MAX(Id)", scope());
  }

  /**
   * Asks for the lowest Id within the bounds (ASC), or the highest (DESC). It leaves out the other
   * conditions, so that the index on Id alone answers.
   */
  public String edgeSoql(String direction) {
    return idsOf(object).between(afterId, upToId).soql() + " ORDER BY Id " + direction + " LIMIT 1";
  }

  /** What identifies an interrupted load. Stored hashes were made from queries without a scope. */
  public String soqlWithoutScope() {
    return statement(String.join(", ", fieldNames()), "");
  }

  /** A scoping rule hides rows from any query that names no scope. */
  private String scope() {
    return object.mayHaveScopingRule() ? " USING SCOPE everything" : "";
  }

  private String statement(String selection, String scope) {
    String filter = filter();
    String where = filter == null ? "" : " WHERE " + filter;
    return "SELECT " + selection + " FROM " + name() + scope + where;
  }

  private String literal(String id) {
    return "'" + Ids.require(name(), id) + "'";
  }
}
