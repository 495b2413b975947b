package io.sfmirror.target.jdbc.sql;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sfmirror.config.TargetConfig;
import io.sfmirror.config.Times;
import io.sfmirror.failure.Failure;
import io.sfmirror.objects.Names;
import io.sfmirror.target.jdbc.dialect.Column;
import io.sfmirror.target.jdbc.dialect.Dialect;
import io.sfmirror.target.jdbc.dialect.DialectProperties;
import io.sfmirror.target.jdbc.dialect.Template;
import io.sfmirror.target.jdbc.dialect.TemplateFiles;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.Field;
import org.jooq.Name;
import org.jooq.QueryPart;
import org.jooq.SQLDialect;
import org.jooq.Table;
import org.jooq.conf.Settings;
import org.jooq.impl.DSL;
import org.jooq.impl.SQLDataType;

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

  Sql(Dialect dialect, TemplateFiles templates, TargetConfig config, String schema) {
    this.dialect = dialect;
    this.templates = templates;
    this.properties = new DialectProperties(templates.properties());
    this.names = new Names(config, Math.min(LONGEST_NAME, properties.number("name.length")));
    this.schema = schema;
    try {
      // Keywords stay in lower case: jOOQ would change their case by the machine's locale, which
      // breaks INSERT in Turkish.
      this.jooq =
          DSL.using(
              SQLDialect.valueOf(properties.text("jooq").toUpperCase(Locale.ROOT)),
              new Settings().withExecuteLogging(false).withFetchWarnings(false));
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

  public TemplateFiles templates() {
    return templates;
  }

  DSLContext jooq() {
    return jooq;
  }

  private Name inSchema(String... table) {
    Dialect.Place place = dialect.place(schema);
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

  public Table<?> table(String name, String alias) {
    return table(name).as(DSL.unquotedName(alias));
  }

  public static Field<Object> column(String name) {
    return DSL.field(DSL.quotedName(name));
  }

  public static Field<Object> column(String alias, String name) {
    return DSL.field(DSL.name(DSL.unquotedName(alias), DSL.quotedName(name)));
  }

  /** A literal, because drivers bind times through the JVM's zone. */
  public static Field<Object> timestamp(Instant time) {
    return DSL.field("TIMESTAMP {0}", DSL.inline(Values.of(time).replace('T', ' ')));
  }

  /** A time or a number as text, so that no driver converts it on the way. */
  public static Field<String> asText(Field<?> field) {
    return field.cast(SQLDataType.VARCHAR(100));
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
            "name",
            quote(column.name()),
            "type",
            requireNonNullElse(column.declaration(), properties.sql(column.type())),
            "text",
            column.type().kind().isText()));
  }

  public List<String> render(Template template, Map<String, Object> variables) {
    return templates.render(template, variables);
  }
}
