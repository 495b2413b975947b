package io.sfmirror.database;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.sfmirror.config.TargetConfig;
import io.sfmirror.config.Times;
import io.sfmirror.failure.Failure;
import java.sql.Connection;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jooq.DSLContext;
import org.jooq.SQLDialect;
import org.jooq.conf.Settings;
import org.jooq.impl.DSL;

/** Writes SQL for one schema of one database: quoted names, literals and templates. */
final class Sql {
  private final Dialect dialect;
  private final Templates templates;
  private final Types types;
  private final Names names;
  private final String schema;
  private final SQLDialect jooq;
  private final Settings settings =
      new Settings().withExecuteLogging(false).withFetchWarnings(false);
  private final Map<String, String> quoted = new ConcurrentHashMap<>();

  Sql(Dialect dialect, Templates templates, TargetConfig config, String schema) {
    this.dialect = dialect;
    this.templates = templates;
    this.types = new Types(templates.properties());
    this.names = new Names(config, Math.min(OwnTables.LONGEST_NAME, types.number("name.length")));
    this.schema = schema;
    try {
      this.jooq = SQLDialect.valueOf(types.text("jooq").toUpperCase(Locale.ROOT));
    } catch (IllegalArgumentException e) {
      throw Failure.usage(
          "jooq in "
              + Templates.PROPERTIES
              + " must be one of "
              + Arrays.toString(SQLDialect.families())
              + ".");
    }
  }

  Dialect dialect() {
    return dialect;
  }

  Types types() {
    return types;
  }

  Names names() {
    return names;
  }

  String names(List<Column> columns) {
    return columns.stream().map(column -> quote(column.name())).collect(joining(", "));
  }

  String schema() {
    return schema;
  }

  DSLContext on(Connection connection) {
    return DSL.using(connection, jooq, settings);
  }

  String quote(String name) {
    return quoted.computeIfAbsent(
        name, key -> DSL.using(jooq, settings).render(DSL.quotedName(key)));
  }

  /** One of sfmirror's own columns, such as {@code _synced_at}, in the configured letter case. */
  String own(String column) {
    return quote(names.of(column));
  }

  private List<String> schemaPath() {
    Dialect.Place place = dialect.place(schema);
    return Stream.concat(Stream.ofNullable(place.catalog()), Stream.ofNullable(place.schema()))
        .toList();
  }

  String qualifiedSchema() {
    return schemaPath().stream().map(this::quote).collect(joining("."));
  }

  String table(String name) {
    return qualifiedSchema() + "." + quote(name);
  }

  org.jooq.Table<org.jooq.Record> jooqTable(String name) {
    return DSL.table(
        DSL.quotedName(Stream.concat(schemaPath().stream(), Stream.of(name)).toList()));
  }

  String literal(String text) {
    return DSL.using(jooq, settings).renderInlined(DSL.inline(text));
  }

  /** A literal, because drivers bind times through the JVM's zone. */
  static String timestamp(Instant time) {
    return "TIMESTAMP '" + Values.of(time).replace('T', ' ') + "'";
  }

  /** Reads a timestamp that the database has cast to text in a UTC session. */
  static Instant instant(String text) {
    return Times.instant(text.substring(0, "2024-03-01 10:00:00".length()));
  }

  String comment(String label) {
    return literal(dialect.comment(label));
  }

  /** The variables that describe a column to a template. */
  Map<String, Object> variables(Column column) {
    return new HashMap<>(
        Map.of(
            "name", quote(column.name()),
            "type", requireNonNullElse(column.declaration(), types.sql(column.storage())),
            "text", column.storage().kind().isText()));
  }

  List<String> render(Template template, Map<String, Object> variables) {
    return templates.render(template, variables);
  }
}
