package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/**
 * Compares what a run sends with a file in src/test/pinned, so that a change to the SQL or the SOQL
 * shows in review. To write the files anew, add -Dsfmirror.repin=true.
 *
 * <p>The folders mysql and postgresql-14 need such servers in SFMIRROR_TEST_URLS, and trino needs
 * .ci/lakehouse.
 */
public final class Pinned {
  // The log cuts a long statement at a place that depends on the times and names in it.
  private static final int LONGEST_LINE = 1400;

  private final Scenario s;
  private final String dialect;

  public Pinned(Scenario s, TestDatabase database) {
    this.s = s;
    String product = database.label().split(" ")[0].toLowerCase(Locale.ROOT);
    dialect = database.label().matches("PostgreSQL 1[0-4].*") ? product + "-14" : product;
    if (dialect.equals("mysql")) {
      // MariaDB's files show LOAD DATA, and MySQL's show INSERT, whatever the server allows.
      s.target.compute(
          "url",
          (key, url) -> url + (url.contains("?") ? "&" : "?") + "allowLoadLocalInfile=false");
    }
  }

  /** Runs the command, and compares what it did with the file of this name. */
  public void assertRun(String name, List<String> command) throws IOException {
    Result result =
        s.run(
            Stream.concat(command.stream(), Stream.of("--json", "--verbose"))
                .toArray(String[]::new));
    List<String> heading = new ArrayList<>(List.of("$ sfmirror " + String.join(" ", command)));
    result.json().path("objects").forEach(object -> heading.add(object.toString()));
    assertPinned(name, transcript(heading, result.statements()));
  }

  /** The same for a read that {@code run} has made for events, given its line in the log. */
  public void assertReadForEvents(String name, String logLine) throws IOException {
    // Another thread saves the stream's status meanwhile, which is left out.
    String transcript =
        transcript(List.of("$ sfmirror run", logLine), s.log.statementsBefore(logLine));
    // Between polls, the org's time is estimated from this machine's.
    assertPinned(name, transcript.replaceAll("2026-03-04 \\d\\d:[^']+", "<estimate>"));
  }

  private String transcript(List<String> heading, List<String> statements) {
    List<String> lines = new ArrayList<>(heading);
    lines.add("\n# Sent to Salesforce");
    s.requests.forEach(request -> lines.add((request.operation() + " " + request.soql()).strip()));
    lines.add("\n# Sent to the database");
    statements.stream()
        .map(statement -> withoutWhatVaries(shortened(statement)))
        .map(sql -> sql.length() > LONGEST_LINE ? sql.substring(0, LONGEST_LINE) + "..." : sql)
        .forEach(lines::add);
    lines.add("\n# The checkpoint afterwards");
    lines.addAll(s.db.column("SELECT [state] FROM {sfmirror_checkpoints} ORDER BY [table_name]"));
    return withoutWhatVaries(String.join("\n", lines) + "\n");
  }

  private void assertPinned(String name, String transcript) throws IOException {
    assertFile(dialect, name, transcript);
  }

  public static void assertFile(String dialect, String name, String transcript) throws IOException {

    Path file =
        Path.of(
            "src/test/pinned", dialect, name.toLowerCase(Locale.ROOT).replace('_', '-') + ".txt");
    if (Boolean.getBoolean("sfmirror.repin")) {
      Files.createDirectories(file.getParent());
      Files.writeString(file, transcript);
    }
    List<String> sent = transcript.lines().toList();
    List<String> pinned = Files.readAllLines(file);
    for (int i = 0; i < Math.min(sent.size(), pinned.size()); i++) {
      assertThat(sent.get(i)).as("line %d of %s", i + 1, file).isEqualTo(pinned.get(i));
    }
    assertThat(sent.size()).as("lines in %s", file).isEqualTo(pinned.size());
  }

  /**
   * Some long templates are sent again and again. They are shown by name, for the rest to stand
   * out.
   */
  private static String shortened(String statement) {

    return statement
        .replaceFirst("(?i)^(SELECT set_config|SET (SESSION )?TIME.?ZONE).*", "[session.sql]")
        .replaceFirst(
            "^SELECT (CASE WHEN c.relkind|table_type|'BASE TABLE').*('sf\\w+').*",
            "[find-table.sql] $2")
        .replaceFirst(
            "^SELECT 1 FROM (pg_class|information_schema.indexes).*?('sf\\w+').*",
            "[find-index.sql] $2")
        .replaceFirst("^SELECT column_name.*('sf\\w+').*", "[find-columns.sql] $1");
  }

  /**
   * The org's clock is fixed, in the first days of March 2026. Any other time is this machine's.
   */
  private String withoutWhatVaries(String text) {
    return text.replaceAll("(\"(salesforce|lake)\"\\.)?[\"`]" + s.schema + "[\"`]\\.", "")
        .replace(s.schema, "<schema>")
        .replace(s.folder.toString(), "<folder>")
        .replaceAll("(?<=sfw_account__)\\p{XDigit}{8}|\\p{XDigit}{16}-\\p{XDigit}{16}", "<random>")
        .replaceAll("(?<=')\\d{13}-", "<clock>-")
        // The org's clock shows whole minutes. Versions go by it plus the time that the run has
        // taken.
        .replaceAll("(?<=2026-03-0\\d \\d\\d:)\\d\\d:(?!00\\.000)\\d\\d\\.\\d+", "<elapsed>")
        .replaceAll(
            "(?<=\"(began|resumedAt|published|from)\":\"2026-03-0\\dT\\d\\d:)\\d\\d:(?!00Z)\\d\\d",
            "<elapsed>")
        // Any one of the versions just written is noted, so that a restored backup shows.
        .replaceAll(
            "(?<=_versions[\"`] where [\"`]id[\"`] = '|\"lastVersionWrite\":\\{\"id\":\")\\w{18}",
            "<any>")
        .replaceAll("(?!2026-03-0|2026-02-0)20\\d\\d-\\d\\d-\\d\\d[ T][\\d:.]+Z?", "<clock>")
        .replaceAll("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}", "<uuid>")
        .replaceAll("(?<=lock\\()\\d+|sfmirror_\\p{XDigit}{16}", "<lock>");
  }
}
