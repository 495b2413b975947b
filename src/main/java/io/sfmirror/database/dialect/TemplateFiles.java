package io.sfmirror.database.dialect;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.samskivert.mustache.Mustache;
import com.samskivert.mustache.MustacheException;
import io.sfmirror.config.TextFiles;
import io.sfmirror.failure.Failure;
import io.sfmirror.text.Suggestions;
import java.io.IOException;
import java.io.InputStream;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds and renders templates: the user's folder first, then the dialect's, then the common one.
 */
public final class TemplateFiles {
  public static final String PROPERTIES = "dialect.properties";
  // By their paths in ddl-templates. Looking for a file that is absent searches the whole class
  // path.
  private static final Map<String, Optional<String>> BUILT_IN = new ConcurrentHashMap<>();
  private static final Pattern TAG = Pattern.compile("\\{\\{[#^/&{]?\\s*([^!}][^}]*?)\\s*}}");
  private static final Pattern STATEMENT_END = Pattern.compile("(?m);\\h*$");
  private static final Pattern SQL_COMMENT = Pattern.compile("(?m)^\\s*--.*$");
  private static final Mustache.Compiler COMPILER =
      Mustache.compiler().escapeHTML(false).emptyStringIsFalse(true);

  private final List<TemplateSpec> known;
  private final List<String> folders;
  private final Map<String, String> replacements;
  private final Map<String, String> overrides = new HashMap<>();
  private final Map<TemplateSpec, List<com.samskivert.mustache.Template>> compiled =
      new ConcurrentHashMap<>();

  public TemplateFiles(Dialect dialect, List<String> folders, @Nullable Path userFolder) {
    this.known =
        Stream.concat(Stream.of(Template.values()), dialect.ownTemplates().stream()).toList();
    this.folders = Stream.concat(folders.stream(), Stream.of("common")).toList();
    this.replacements = dialect.templateReplacements();
    if (userFolder != null) {
      // A copy of the whole ddl-templates folder works too.
      for (String folder : this.folders) {
        readOverrides(userFolder.resolve(folder), false);
      }
      readOverrides(userFolder, true);
    }
  }

  private void readOverrides(Path folder, boolean top) {
    if (!top && !Files.isDirectory(folder)) {
      return;
    }
    try (Stream<Path> files = Files.list(folder)) {
      for (Path file :
          files.filter(path -> path.toString().matches("(?i).*\\.(sql|properties)")).toList()) {
        String name = file.getFileName().toString();
        String text = TextFiles.read(file, "template");
        if (!name.equals(PROPERTIES)) {
          check(file, name, text);
        }
        // Of the properties, later lines win; of the statements, the more specific file.
        overrides.merge(
            name,
            text,
            (known, added) ->
                name.equals(PROPERTIES)
                    ? (top ? known + "\n" + added : added + "\n" + known)
                    : top ? added : known);
      }
    } catch (IOException e) {
      throw Failure.usage(
          "Cannot read the folder %s (%s).".formatted(folder, TextFiles.reason(e)),
          "Correct target.templates.");
    }
  }

  private void check(Path file, String name, String text) {
    List<String> variables =
        known.stream()
            .filter(template -> template.file().equals(name))
            .findFirst()
            .orElseThrow(
                () ->
                    Failure.usage(
                        file
                            + " overrides nothing."
                            + Suggestions.didYouMean(
                                name, known.stream().map(TemplateSpec::file).toList()),
                        "The templates are listed in ddl-templates/README.md."))
            .variables();
    for (String tag : TAG.matcher(text).results().map(match -> match.group(1)).toList()) {
      if (!variables.contains(tag) && !tag.matches("-first|-last|-index")) {
        throw Failure.usage(
            "%s uses the unknown variable '%s'.%s"
                .formatted(file, tag, Suggestions.didYouMean(tag, variables)),
            "It may use: " + String.join(", ", variables) + ".");
      }
    }
    try {
      compile(text);
    } catch (MustacheException e) {
      throw Failure.usage(
          file + " is not a valid template: " + e.getMessage() + ".",
          "Close each section within its statement.");
    }
  }

  public boolean hasOwnProperties() {
    return overrides.containsKey(PROPERTIES);
  }

  /** Throws if the user's templates can look up only one table at a time. */
  public void requireBatchLookUps() {
    String remedy =
        " Or set catalog.batch=0 in " + PROPERTIES + ", which reads the catalog table by table.";
    if (overrides.containsKey(Template.FIND_TABLE.file())
        && !overrides.containsKey(Template.LIST_TABLES.file())) {
      throw Failure.usage(
          "target.templates has find-table.sql, and no list-tables.sql that goes with it.",
          "Add one, starting from the built-in file." + remedy);
    }
    if (!source(Template.FIND_COLUMNS).contains("{{#tables}}")) {
      throw Failure.usage(
          "find-columns.sql in target.templates has no {{#tables}} section, so it can describe only"
              + " one table.",
          "Start again from the built-in file." + remedy);
    }
  }

  public Properties properties() {
    Properties properties = new Properties();
    try {
      for (int i = folders.size() - 1; i >= 0; i--) {
        properties.load(
            new StringReader(requireNonNullElse(resource(folders.get(i), PROPERTIES), "")));
      }
      Set<String> keys = properties.stringPropertyNames();
      properties.load(new StringReader(overrides.getOrDefault(PROPERTIES, "")));
      for (String key : properties.stringPropertyNames()) {
        if (!keys.contains(key)) {
          throw Failure.usage(
              "%s has the unknown key '%s'.%s"
                  .formatted(PROPERTIES, key, Suggestions.didYouMean(key, keys)),
              "See ddl-templates/common.");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return properties;
  }

  /** The statements, which may be none. Variables hold quoted names and literals. */
  public List<String> render(TemplateSpec template, Map<String, Object> variables) {
    try {
      return compiled.computeIfAbsent(template, key -> compile(source(key))).stream()
          .map(statement -> statement.execute(variables).strip())
          .filter(sql -> !sql.isEmpty())
          .toList();
    } catch (MustacheException e) {
      throw Failure.usage(
          "Cannot render %s: %s.".formatted(template.file(), e.getMessage()),
          "Correct it in target.templates.");
    }
  }

  /** Splits before rendering, so that a semicolon in a label cannot end a statement. */
  private static List<com.samskivert.mustache.Template> compile(String source) {
    return STATEMENT_END
        .splitAsStream(SQL_COMMENT.matcher(source).replaceAll(""))
        .map(COMPILER::compile)
        .toList();
  }

  private String source(TemplateSpec template) {
    String file = replacements.getOrDefault(template.file(), template.builtInFile());
    String override =
        overrides.getOrDefault(
            replacements.getOrDefault(template.file(), template.file()),
            overrides.get(template.file()));
    return override != null
        ? override
        : folders.stream()
            .flatMap(folder -> Stream.ofNullable(resource(folder, file)))
            .findFirst()
            .orElseThrow();
  }

  private static @Nullable String resource(String folder, String file) {
    return BUILT_IN.computeIfAbsent(folder + "/" + file, TemplateFiles::readBuiltIn).orElse(null);
  }

  private static Optional<String> readBuiltIn(String path) {
    try (InputStream in = TemplateFiles.class.getResourceAsStream("/ddl-templates/" + path)) {
      return in == null ? Optional.empty() : Optional.of(new String(in.readAllBytes(), UTF_8));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
