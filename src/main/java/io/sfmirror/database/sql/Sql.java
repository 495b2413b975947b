package io.sfmirror.database.sql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sfmirror.config.TargetConfig;
import io.sfmirror.config.Times;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.Dialect;
import io.sfmirror.database.dialect.DialectProperties;
import io.sfmirror.database.dialect.TemplateFiles;
import io.sfmirror.database.dialect.TemplateSpec;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Names;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jooq.Condition;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Name;
import org.jooq.QueryPart;
import org.jooq.SQLDialect;
import org.jooq.Select;
import org.jooq.Table;
import org.jooq.conf.Settings;
import org.jooq.impl.DSL;

/**
 * Writes SQL for one schema of one database: names and literals through jOOQ, and whole statements
 * from templates.
 */
public final class Sql {
  private static final int LONGEST_NAME = 128;

  private final Dialect dialect;
  private final TemplateFiles templates;
  private final DialectProperties properties;
  private final Names names;
  private final String schema;
  private final DSLContext jooq;
  private final Map<String, String> quoted = new ConcurrentHashMap<>();

  public Sql(Dialect dialect, TemplateFiles templates, TargetConfig config, String schema) {
    this.dialect = dialect;
    this.templates = templates;
    this.properties = new DialectProperties(templates.properties());
    dialect.requireSupported(properties);
    if (properties.catalogBatch() > 0) {
      templates.requireBatchLookUps();
    }
    this.names = new Names(config, Math.min(LONGEST_NAME, properties.number("name.length")));
    this.schema = schema;
    try {
      // Keywords stay in lower case: jOOQ would change their case by the machine's locale, which
      // breaks INSERT in Turkish.
      this.jooq =
          dialect
              .adapt(
                  DSL.using(
                          SQLDialect.valueOf(properties.text("jooq").toUpperCase(Locale.ROOT)),
                          new Settings().withExecuteLogging(false).withFetchWarnings(false))
                      .configuration())
              .dsl();
    } catch (IllegalArgumentException e) {
      throw Failure.usage(
          "jooq in " + TemplateFiles.PROPERTIES + " names no dialect.",
          "It must be one of " + Arrays.toString(SQLDialect.families()) + ".");
    }
  }

  public Dialect dialect() {
    return dialect;
  }

  public DialectProperties properties() {
    return properties;
  }

  public Names names() {
    return names;
  }

  public String schema() {
    return schema;
  }

  DSLContext jooq() {
    return jooq;
  }

  private Name inSchema(String... table) {
    return inPlace(dialect.place(schema), table);
  }

  private static Name inPlace(Dialect.Place place, String... table) {
    return DSL.quotedName(
        Stream.of(
                Stream.ofNullable(place.catalog()),
                Stream.ofNullable(place.schema()),
                Stream.of(table))
            .flatMap(part -> part)
            .toList());
  }

  public Table<?> table(String name) {
    return DSL.table(inSchema(name));
  }

  public Table<?> tableInSchema(String otherSchema, String name) {
    return DSL.table(inPlace(dialect.place(otherSchema), name));
  }

  public Table<?> table(String name, String alias) {
    return table(name).as(DSL.unquotedName(alias));
  }

  public static Field<Object> column(String name) {
    return DSL.field(DSL.quotedName(name));
  }

  public static Field<Object> column(String alias, String name) {
    return DSL.field(DSL.name(DSL.unquotedName(alias), DSL.quotedName(name)));
  }

  public static Field<String> textColumn(String name) {
    return DSL.field(DSL.quotedName(name), String.class);
  }

  /** A column without a comment, in the roomiest type for its kind of value. */
  public Column newColumn(String name, ValueKind kind) {
    return new Column(name, properties.widest(kind), "");
  }

  /** How many rows meet the condition. */
  public static Field<Integer> countWhere(Condition condition) {
    return DSL.count(DSL.when(condition, DSL.inline(1)));
  }

  /** A literal, because drivers bind times through the JVM's zone. */
  public Field<Object> timestamp(Instant time) {
    return dialect.timestamp(Values.of(time).replace('T', ' '));
  }

  public Field<Boolean> bool(boolean value) {
    return dialect.bool(value);
  }

  /** The condition that a boolean column has this value. */
  public Condition is(Field<?> column, boolean value) {
    return column.coerce(Boolean.class).eq(bool(value));
  }

  public Condition always() {
    return dialect.constant(true);
  }

  public Condition never() {
    return dialect.constant(false);
  }

  public Select<?> limit(Select<?> select, int most) {
    return dialect.limit(select, 0, most);
  }

  public Field<Integer> length(Field<String> text) {
    return dialect.length(text);
  }

  /** A time or a number as text, so that no driver converts it on the way. */
  public Field<String> asText(Field<?> field) {
    return dialect.asText(field);
  }

  /** Reads a timestamp that the database has cast to text in a UTC session. */
  public static Instant instant(String text) {
    return Times.instant(text.substring(0, "2024-03-01 10:00:00".length()));
  }

  /** With its values as literals. The methods from here on give the text that templates take. */
  public String text(QueryPart part) {
    return jooq.renderInlined(part);
  }

  public String quote(String name) {
    return quoted.computeIfAbsent(name, key -> text(DSL.quotedName(key)));
  }

  public String quote(List<Column> columns) {
    return columns.stream().map(column -> quote(column.name())).collect(joining(", "));
  }

  public String quotedSchema() {
    return text(inSchema());
  }

  public String quotedTable(String name) {
    return text(inSchema(name));
  }

  public String literal(String value) {
    return text(DSL.inline(value));
  }

  public String comment(String label) {
    return literal(dialect.comment(label));
  }

  /** The variables that describe a column to a template. */
  public Map<String, Object> variables(Column column) {
    return new HashMap<>(
        Map.of(
            "name", quote(column.name()),
            "type", requireNonNullElse(column.declaration(), properties.sql(column.type())),
            "text", column.type().kind().isText()));
  }

  public List<String> render(TemplateSpec template, Map<String, Object> variables) {
    return templates.render(template, variables);
  }
}
