package io.sfmirror.support;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.ObjectMapper;
import io.sfmirror.threads.Threads;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.snakeyaml.engine.v2.api.Load;
import org.snakeyaml.engine.v2.api.LoadSettings;

/**
 * The steps of a page of the manual, run in a scenario as the page has them. A step is a line of an
 * sh block, or a whole block of another kind. A test names one by its whole text, or by words that
 * no other step of that kind has.
 *
 * <p>The page's schema {@code salesforce} stands for the scenario's, and its files lie in the
 * scenario's folder.
 */
public final class JobPage {
  private static final Pattern BLOCK = Pattern.compile("(?ms)^( *)```(\\w*)\\n(.*?)^\\1```$");
  private static final Pattern WORD = Pattern.compile("(?:'[^']*'|\"[^\"]*\"|[^\\s'\"])+");
  private static final Pattern QUOTED = Pattern.compile("(['\"])(.*?)\\1");
  private static final Pattern SCHEMA = Pattern.compile("(?<![\\w./])salesforce(?![\\w:])");
  private static final Pattern TIME =
      Pattern.compile("\\d{4}-\\d\\d-\\d\\dT[\\d:.]+Z|\\b(?:[\\d.]+(?:ms|[smhd]))+\\b");

  private record Step(String kind, String text) {}

  private final Scenario s;
  private final Set<Step> steps = new LinkedHashSet<>();
  private final Set<Step> done = ConcurrentHashMap.newKeySet();
  private final Map<String, String> replacements = new LinkedHashMap<>();

  JobPage(Scenario s, String markdown) {
    this.s = s;
    for (MatchResult block : BLOCK.matcher(markdown).results().toList()) {
      String text = block.group(3).stripTrailing().stripIndent();
      if (block.group(2).equals("sh")) {
        text.replaceAll("\\s*\\\\\\n\\s*", " ")
            .lines()
            .filter(line -> !line.isBlank() && !line.startsWith("#"))
            .forEach(line -> steps.add(new Step("sh", line.strip())));
      } else {
        steps.add(new Step(block.group(2), text));
      }
    }
  }

  static JobPage read(Scenario s, String name) throws IOException {
    return new JobPage(s, Files.readString(Path.of("docs/jobs", name + ".md")));
  }

  /** For what a reader has to fill in too, such as a host or an Id. It matches whole words. */
  public void replace(String onPage, String inTest) {
    replacements.put(onPage, inTest);
  }

  /** Runs a line that starts with sfmirror. It may have quotes, a comment and {@code > file}. */
  public Result run(String words) {
    return runLine(take("sh", words).text());
  }

  /** For a command that a step has printed. */
  public Result runLine(String line) {
    assertThat(line).startsWith("sfmirror ");
    List<String> arguments = split(filledIn(line.substring("sfmirror ".length())));
    StringWriter out = takeRedirection(arguments);
    boolean isSetup = arguments.get(0).equals("setup");
    int config = Math.max(arguments.indexOf("-c"), arguments.indexOf("--config"));
    if (config >= 0) {
      arguments.set(config + 1, s.folder.resolve(arguments.get(config + 1)).toString());
    } else if (!arguments.get(0).equals("simulate")) {
      Path file = isSetup ? s.folder.resolve("sfmirror.yaml") : s.writeConfig();
      arguments.addAll(List.of("--config", file.toString()));
    }
    s.requests.clear();
    Result result = s.runWith(arguments.toArray(String[]::new), out);
    if (isSetup && config < 0 && result.code() == Exit.OK) {
      List.of(s.salesforce, s.target, s.defaults, s.top).forEach(Map::clear);
      addToConfig(file("sfmirror.yaml"));
    }
    return result;
  }

  /** Starts a command that stays up. Wait for it with the scenario's log. */
  public Running start(String words) {
    CompletableFuture<Result> ended = new CompletableFuture<>();
    take("sh", words);
    Thread thread =
        Threads.daemon("page", () -> ended.completeAsync(() -> run(words), Runnable::run));
    thread.start();
    return () -> {
      thread.interrupt();
      ended.orTimeout(1, TimeUnit.MINUTES).join().exits(Exit.OK);
    };
  }

  /** Closing it is a Ctrl-C. */
  public interface Running extends AutoCloseable {
    @Override
    void close();
  }

  /** Adds a yaml block to the config. A list, such as that of objects, replaces the old one. */
  public void config(String words) {
    addToConfig(text("yaml", words));
  }

  /** Runs an sql block. Each row that it returns is its values, with " | " between them. */
  public List<String> sql(String words) {
    return execute(text("sql", words));
  }

  public List<String> sql(Connection connection, String words) throws SQLException {
    return execute(connection, text("sql", words));
  }

  /** For SQL that a test has put together from the page's. */
  public List<String> execute(String sql) {
    try (Connection connection = s.db.connect()) {
      // An odd zone, so that a query which relies on the session's goes wrong.
      execute(connection, "SET TIME ZONE 'Pacific/Chatham'; SET search_path = " + s.schema);
      return execute(connection, sql);
    } catch (SQLException e) {
      throw new AssertionError(sql, e);
    }
  }

  /** The output has this text block, apart from times, durations and white space. */
  public void shows(String words, String output) {
    assertThat(comparable(output)).as(output).contains(comparable(text("text", words)));
  }

  /** A step with its replacements made, which the test then runs in its own way. */
  public String text(String kind, String words) {
    return filledIn(take(kind, words).text());
  }

  /** Names a step that the test does not run. */
  public void skip(String kind, String words, String reason) {
    assertThat(reason).isNotBlank();
    take(kind, words);
  }

  /** A file that a command has written. */
  public String file(String name) {
    try {
      return Files.readString(s.folder.resolve(name));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  void assertNoStepLeft() {
    assertThat(steps)
        .filteredOn(step -> step.kind().matches("sh|sql|yaml") && !done.contains(step))
        .as("steps of the page that were neither run nor skipped")
        .isEmpty();
  }

  private Step take(String kind, String words) {
    List<Step> found =
        steps.contains(new Step(kind, words))
            ? List.of(new Step(kind, words))
            : steps.stream()
                .filter(step -> step.kind().equals(kind) && step.text().contains(words))
                .toList();
    assertThat(found).as("%s steps with '%s'", kind, words).hasSize(1);
    done.add(found.get(0));
    return found.get(0);
  }

  private String filledIn(String text) {
    String filled = SCHEMA.matcher(text).replaceAll(s.schema);
    for (Map.Entry<String, String> entry : replacements.entrySet()) {
      filled =
          filled.replaceAll(
              "(?<!\\w)" + Pattern.quote(entry.getKey()) + "(?!\\w)",
              Matcher.quoteReplacement(entry.getValue()));
    }
    return filled;
  }

  /** As a shell does. What a shell would expand or interpret is refused. */
  static List<String> split(String line) {
    List<String> words = new ArrayList<>();
    for (MatchResult word : WORD.matcher(line).results().toList()) {
      if (word.group().startsWith("#")) {
        break;
      }
      assertThat(QUOTED.matcher(word.group()).replaceAll(""))
          .as("outside quotes in %s", line)
          .doesNotContainPattern("[$`|;&<*()\\\\]|.>|>.");
      words.add(QUOTED.matcher(word.group()).replaceAll("$2"));
    }
    return words;
  }

  private StringWriter takeRedirection(List<String> arguments) {
    int at = arguments.indexOf(">");
    if (at < 0) {
      return new StringWriter();
    }
    String file = arguments.remove(at + 1);
    arguments.remove(at);
    return new StringWriter() {
      @Override
      public void flush() {
        s.write(file, toString());
      }
    };
  }

  private void addToConfig(String yaml) {
    Map<String, Map<String, String>> sections =
        Map.of("salesforce", s.salesforce, "target", s.target, "defaults", s.defaults);
    new ObjectMapper()
        .valueToTree(new Load(LoadSettings.builder().build()).loadFromString(yaml))
        .properties()
        .forEach(
            entry -> {
              Map<String, String> section = sections.get(entry.getKey());
              if (section == null) {
                s.top.put(entry.getKey(), entry.getValue().toString());
                return;
              }
              for (var key : entry.getValue().properties()) {
                assertThat(key.getValue().isValueNode()).as("%s is one value", key).isTrue();
                section.put(key.getKey(), key.getValue().asText());
              }
            });
  }

  private static List<String> execute(Connection connection, String sql) throws SQLException {
    List<String> rows = new ArrayList<>();
    try (Statement statement = connection.createStatement()) {
      // Of several statements, the rows of all.
      boolean hasRows = statement.execute(sql);
      while (hasRows || statement.getUpdateCount() >= 0) {
        if (hasRows) {
          addRows(statement.getResultSet(), rows);
        }
        hasRows = statement.getMoreResults();
      }
    }
    return rows;
  }

  private static void addRows(ResultSet result, List<String> rows) throws SQLException {
    while (result.next()) {
      List<String> values = new ArrayList<>();
      for (int i = 1; i <= result.getMetaData().getColumnCount(); i++) {
        values.add(result.getString(i));
      }
      rows.add(String.join(" | ", values));
    }
  }

  private static String comparable(String text) {
    return TIME.matcher(text).replaceAll("TIME").replaceAll("\\s+", " ").strip();
  }
}
