package io.sfmirror.database.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.Dialect;
import io.sfmirror.database.dialect.Template;
import io.sfmirror.database.dialect.TemplateSpec;
import io.sfmirror.database.sql.Sql;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.support.Pinned;
import io.sfmirror.support.ScenarioTest;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jooq.Field;
import org.jooq.Select;
import org.jooq.impl.DSL;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every template and every spelling, rendered without a server. */
class SqlServerStatementsTest extends ScenarioTest {
  // Other databases take these, and SQL Server 2017 does not. MERGE it takes, with its bugs.
  private static final String REFUSED =
      "(?i)\\b(TRUE|FALSE|LIMIT|IS (NOT )?DISTINCT|GREATEST|INTERVAL|ADD COLUMN|FOR"
          + " UPDATE|MERGE|(TABLE|SCHEMA|INDEX) IF NOT|OR REPLACE|COMMENT ON|RENAME TO|SET DATA"
          + " TYPE|DROP NOT NULL)\\b|TIMESTAMP N?'| in \\(\\)|\\|\\|";

  private Sql sql;

  @BeforeEach
  void chooseTheDialect() {
    sql = WithoutServer.sql(s);
  }

  private Map<String, Object> variables(TemplateSpec template, boolean flags) {
    Map<String, Object> variables = new HashMap<>();
    template.variables().forEach(name -> variables.put(name, "<" + name + ">"));
    Stream.of("text", "unbounded", "fromText", "temporal", "skipDeleted")
        .forEach(flag -> variables.put(flag, flags));
    List<Map<String, Object>> columns =
        List.of(
            Map.of("name", "<aText>", "text", true, "key", true),
            Map.of("name", "<aNumber>", "text", false, "key", false));
    if (template.variables().contains("name")) {
      variables.put("columns", columns);
    }
    variables.put("tables", List.of(Map.of(), Map.of()));
    variables.put("parts", List.of(Map.of()));
    return variables;
  }

  private List<String> spellings() {
    Dialect dialect = sql.dialect();
    Field<Object> one = Sql.column("t", "a");
    Field<Object> other = Sql.column("w", "a");
    Field<Object> time = sql.timestamp(Instant.parse("2026-03-08T02:30:00Z"));
    Select<?> rows = DSL.select(one).from(sql.table("sf_account", "t"));
    return Stream.of(
            time,
            dialect.now(),
            dialect.plus(time, Duration.ofMillis(1)),
            dialect.latest(List.of(one, other)),
            sql.asText(one),
            sql.length(one.coerce(String.class)),
            sql.is(one, true),
            sql.always().and(sql.never()),
            one.in(List.of()),
            one.in(List.of("001000000000001AAA")),
            DSL.choose(Sql.textColumn("id"))
                .mapValues(Collections.singletonMap("a", (String) null)),
            dialect.inByteOrder(one, ColumnType.text(18)).gt("001"),
            dialect.differs(one, other, ColumnType.text(80)),
            dialect.differs(one, other, sql.properties().widest(ValueKind.DECIMAL)),
            dialect.firstRows(rows, 5),
            dialect.firstRows(
                dialect.limit(DSL.select(one).from(sql.table("x", "t")).orderBy(one), 99, 1), 1))
        .map(sql::text)
        .toList();
  }

  @Test
  void theStatementsArePinnedAndHaveNothingThatItRefuses() throws IOException {
    List<TemplateSpec> templates =
        new ArrayList<>(EnumSet.range(Template.SESSION, Template.FLAG_DELETED));
    templates.addAll(sql.dialect().ownTemplates());
    List<String> lines = new ArrayList<>();
    for (TemplateSpec template : templates) {
      List<String> statements =
          Stream.of(true, false)
              .flatMap(flags -> sql.render(template, variables(template, flags)).stream())
              .distinct()
              .toList();
      assertThat(statements).noneMatch(statement -> statement.matches("(?s).*(" + REFUSED + ").*"));
      lines.add("\n# " + template.file());
      statements.forEach(statement -> lines.add(statement.replaceAll("\\s+", " ")));
    }
    assertThat(spellings()).noneMatch(spelling -> spelling.matches("(?s).*(" + REFUSED + ").*"));
    lines.add("\n# Outside the templates");
    lines.addAll(spellings());

    Pinned.assertFile("sqlserver", "statements", String.join("\n", lines).strip() + "\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          日本         | N'日本'
          it's {0} ?  | N'it''s {0} ?'
          a\\b        | N'a\\b'
          `a\\<LF>b`  | `(CAST(N'' AS NVARCHAR(MAX)) + N'a\\' + N'<LF>b')`
          """)
  void textStaysText(String text, String literal) {
    assertThat(sql.literal(text.replace("<LF>", "\n"))).isEqualTo(literal.replace("<LF>", "\n"));
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          nchar     | 18 | nchar(18) COLLATE Theirs    | the same | nchar(18) COLLATE Theirs
          nvarchar  | 80 | nvarchar(80) COLLATE Theirs | TEXT     | NVARCHAR(MAX) COLLATE Theirs
          nvarchar  | 80 | nvarchar(80) COLLATE Theirs | BOOLEAN  | BIT
          datetime2 | 8  | datetime2(7)                | the same | datetime2(7)
          bigint    | 8  | bigint                      | TEXT     | NVARCHAR(MAX)
          """)
  void anAlteredColumnKeepsItsCollation(
      String type, int length, String declared, String to, String altered) {
    Column column = new Column("c", ColumnTypes.of(type, length, 0, 7, 7), "", false, declared);
    ColumnType wanted =
        to.equals("the same") ? column.type() : sql.properties().widest(ValueKind.valueOf(to));

    assertThat(sql.dialect().declarationForAlter(column, wanted, sql.properties().sql(wanted)))
        .isEqualTo(altered);
  }
}
