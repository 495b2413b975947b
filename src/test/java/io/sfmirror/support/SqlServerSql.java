package io.sfmirror.support;

import java.util.List;

/** Respells the standard SQL that the tests themselves send, for SQL Server. */
final class SqlServerSql {
  private record Rule(String pattern, String replacement) {}

  private static final String TABLE = "\"(\\w+)\"\\.\"([\\w$]+)\"";
  private static final List<Rule> RULES =
      List.of(
          new Rule("\\bTRUE\\b", "1"),
          new Rule("\\bFALSE\\b", "0"),
          new Rule("\\bBOOLEAN\\b", "BIT"),
          new Rule("\\bTIMESTAMP ('[^']+')", "CAST($1 AS DATETIME2(3))"),
          new Rule("\\bTIMESTAMP\\b", "DATETIME2"),
          new Rule("(\\S+) \\+ INTERVAL '(\\d+)' MINUTE", "DATEADD(minute, $2, $1)"),
          new Rule("EXTRACT\\(SECOND FROM ", "DATEPART(second, "),
          new Rule("ADD COLUMN", "ADD"),
          new Rule("CREATE TABLE (\\S+) AS SELECT \\* FROM", "SELECT * INTO $1 FROM"),
          new Rule(
              "ALTER TABLE " + TABLE + " RENAME TO \"(\\w+)\"",
              "EXEC sp_rename '$1.$2', '$3', 'OBJECT'"),
          new Rule(
              "ALTER TABLE " + TABLE + " RENAME COLUMN \"(\\w+)\" TO \"(\\w+)\"",
              "EXEC sp_rename '$1.$2.$3', '$4', 'COLUMN'"),
          new Rule(
              "CREATE SCHEMA IF NOT EXISTS \"(\\w+)\"",
              "IF SCHEMA_ID('$1') IS NULL EXEC ('CREATE SCHEMA $1')"),
          new Rule(" CASCADE$", ""));

  private SqlServerSql() {}

  static String of(String standard) {
    String sql = standard;
    for (Rule rule : RULES) {
      sql = sql.replaceAll(rule.pattern, rule.replacement);
    }
    return sql;
  }
}
