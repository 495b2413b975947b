package io.sfmirror.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.ContractTest;
import io.sfmirror.support.Result;
import io.sfmirror.support.TypicalRun;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Compares what typical runs send with the files in src/test/pinned, so that a change to the SQL or
 * the SOQL shows in review. To write the files anew, add -Dsfmirror.repin=true.
 */
class PinnedStatementsTest extends ContractTest {

  @ParameterizedTest
  @EnumSource
  void theRunSendsWhatIsPinned(TypicalRun run) throws IOException {
    if (dialect().equals("mysql")) {
      // MariaDB's files show LOAD DATA, and MySQL's show INSERT, whatever the server allows.
      s.target.compute(
          "url",
          (key, url) -> url + (url.contains("?") ? "&" : "?") + "allowLoadLocalInfile=false");
    }
    List<String> command = run.setUp(s);
    Result result =
        s.run(
            Stream.concat(command.stream(), Stream.of("--json", "--verbose"))
                .toArray(String[]::new));

    String transcript = withoutWhatVaries(transcript(command, result));
    Path pinned =
        Path.of(
            "src/test/pinned",
            dialect(),
            run.name().toLowerCase(Locale.ROOT).replace('_', '-') + ".txt");
    if (Boolean.getBoolean("sfmirror.repin")) {
      Files.createDirectories(pinned.getParent());
      Files.writeString(pinned, transcript);
    }
    assertThat(transcript)
        .as(pinned.toString())
        .isEqualToNormalizingNewlines(Files.readString(pinned));
  }

  private String dialect() {
    String product = database.label().split(" ")[0].toLowerCase(Locale.ROOT);
    return database.label().matches("PostgreSQL 1[0-4].*") ? product + "-14" : product;
  }

  private String transcript(List<String> command, Result result) {
    List<String> lines = new ArrayList<>();
    lines.add("$ sfmirror " + String.join(" ", command));
    lines.add(result.first().toString());
    lines.add("\n# Sent to Salesforce");
    s.requests.forEach(request -> lines.add((request.operation() + " " + request.soql()).strip()));
    lines.add("\n# Sent to the database");
    result.statements().forEach(statement -> lines.add(shortened(statement)));
    lines.add("\n# The checkpoint afterwards");
    lines.add(s.db.value("SELECT [state] FROM {sfmirror_checkpoints}"));
    return String.join("\n", lines) + "\n";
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
    return text.replaceAll("([\"`]salesforce\"\\.)?[\"`]" + s.schema + "[\"`]\\.", "")
        .replace(s.schema, "<schema>")
        .replaceAll("(?!2026-03-0|2026-02-0)20\\d\\d-\\d\\d-\\d\\d[ T][\\d:.]+Z?", "<clock>")
        .replaceAll("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}", "<uuid>")
        .replaceAll("(?<=lock\\()\\d+|sfmirror_\\p{XDigit}{16}", "<lock>");
  }
}
