package io.sfmirror.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.support.Exit;
import io.sfmirror.support.Result;
import io.sfmirror.support.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import picocli.CommandLine;

/** What the help and the docs say is what the program does. */
class ManualTest {
  private static final Pattern OPTION = Pattern.compile("(?<![\\w-])--[a-z][a-z-]+");
  private static final Pattern LINK = Pattern.compile("]\\((?!http)([^)#]*)(?:#([^)]+))?\\)");

  private static CommandLine commandLine() {
    return Main.commandLine(Terminal.ofProcess(), name -> true);
  }

  static Stream<String> commands() {
    return commandLine().getSubcommands().keySet().stream();
  }

  private static Set<String> options(String text) {
    return OPTION.matcher(text).results().map(match -> match.group()).collect(Collectors.toSet());
  }

  private static String section(String heading) throws IOException {
    return Stream.of(Files.readString(Path.of("docs/commands.md")).split("\n## "))
        .filter(section -> section.startsWith(heading + "\n"))
        .findFirst()
        .orElseThrow();
  }

  @ParameterizedTest
  @MethodSource("commands")
  void theDocsHaveTheOptionsOfTheHelpAndNoOthers(String command) throws IOException {
    String help = Scenario.main(Map.of(), command, "--help").exits(Exit.OK).out();
    Set<String> documented = new HashSet<>(Set.of("--help"));
    (section(command) + (help.contains("--json") ? section("Shared options") : ""))
        .lines()
        .filter(line -> line.startsWith("| `-"))
        .forEach(row -> documented.addAll(options(row.split("\\|")[1])));
    if (List.of("fields", "erase", "accept", "rewrite-file", "export", "import-history", "remove")
        .contains(command)) {
      documented.remove("--objects");
    }

    assertThat(documented).isEqualTo(options(help.substring(0, help.indexOf("Example:"))));
  }

  @ParameterizedTest
  @MethodSource("commands")
  void theHelpHasAnExampleThatParses(String command) {
    String help = Scenario.main(Map.of(), command, "--help").out();
    String example =
        help.split("Example:\\s+sfmirror ")[1]
            .lines()
            .findFirst()
            .orElseThrow()
            .replaceAll(" >.*|'", "");
    assertThat(commandLine().parseArgs(example.split(" ")).subcommand().commandSpec().name())
        .isEqualTo(command);
  }

  @Test
  void linksBetweenPagesLeadSomewhere() throws IOException {
    try (Stream<Path> docs = Files.walk(Path.of("docs")).filter(Files::isRegularFile)) {
      for (Path page : Stream.concat(docs, Stream.of(Path.of("./README.md"))).toList()) {
        for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
          Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
          assertThat(target).exists();
          if (link.group(2) != null) {
            assertThat(anchors(target)).as("%s in %s", link.group(), page).contains(link.group(2));
          }
        }
      }
    }
  }

  /** The names by which links reach a page's headings, as GitHub makes them. */
  private static List<String> anchors(Path page) throws IOException {
    return Files.readAllLines(page).stream()
        .filter(line -> line.matches("#+ .*"))
        .map(heading -> heading.replaceFirst("#+ ", "").toLowerCase(Locale.ROOT))
        .map(title -> title.replaceAll("[^\\w -]", "").replace(' ', '-'))
        .toList();
  }

  @Test
  void theDemoTellsTheWholeStory() {
    Result demo = Scenario.main(Map.of(), "demo").exits(Exit.OK);
    assertThat(demo.err()).isEmpty();
    assertThat(
            demo.out()
                .lines()
                .filter(line -> line.matches("Account +ok.*"))
                .map(line -> String.join(" ", Arrays.copyOfRange(line.split(" +"), 2, 6))))
        .as("read, inserted, updated and deleted")
        .containsExactly("9 9 0 0", "0 0 0 0", "1 0 1 0", "1 0 0 1");
    String[] tables = demo.out().split("sf_account now|FROM sf_account_versions");
    assertThat(tables[1]).contains("Acme Rockets", "Émeraude").doesNotContain("Ironwood");
    assertThat(tables[2]).contains("Acme", "Ironwood", "clientSecret").doesNotContain("Rockets");
  }

  @Test
  void completionKnowsTheCommandsAndOptions() {
    assertThat(Scenario.main(Map.of(), "completion").exits(Exit.OK).out())
        .contains("complete -F", "_picocli_sfmirror_verify", "--allow-mass-delete");
  }
}
