package io.sfmirror.target.jdbc.dialect;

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
  private static final Pattern TAG = Pattern.compile("\\{\\{[#^/&{]?\\s*([^!}][^}]*?)\\s*}}");
  private static final Pattern STATEMENT_END = Pattern.compile("(?m);\\h*$");
  private static final Pattern SQL_COMMENT = Pattern.compile("(?m)^\\s*--.*$");
  private static final Mustache.Compiler COMPILER =
      Mustache.compiler().escapeHTML(false).emptyStringIsFalse(true);

  private final List<String> folders;
  private final Map<String, String> replacements;
  private final Map<String, String> overrides = new HashMap<>();
  private final Map<Template, List<com.samskivert.mustache.Template>> compiled =
      new ConcurrentHashMap<>();

  /** {@code replacements} swaps built-in files, for older versions of a database. */
  public TemplateFiles(
      List<String> folders, Map<String, String> replacements, @Nullable Path userFolder) {
    this.folders = Stream.concat(folders.stream(), Stream.of("common")).toList();
    this.replacements = replacements;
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
          check(file, name.replace("-before-15", ""), text);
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

  private static void check(Path file, String name, String text) {
    List<String> known = Stream.of(Template.values()).map(Template::file).toList();
    if (!known.contains(name)) {
      throw Failure.usage(
          file + " overrides nothing." + Suggestions.didYouMean(name, known),
          "The templates are listed in docs/adding-a-database.md.");
    }
    List<String> variables =
        Stream.of(Template.values())
            .filter(template -> template.file().equals(name))
            .findFirst()
            .orElseThrow()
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

  boolean hasOwnProperties() {
    return overrides.containsKey(PROPERTIES);
  }

  public boolean isOverridden(Template template) {
    return overrides.containsKey(template.file());
  }

  /**
   * Whether the template goes through this list. One that a user copied from an earlier release may
   * not.
   */
  public boolean hasSection(Template template, String list) {
    return source(template).contains("{{#" + list + "}}");
  }

  public Properties properties() {
    Properties properties = new Properties();
    try {
      for (int i = folders.size() - 1; i >= 0; i--) {
        properties.load(
            new StringReader(requireNonNullElse(resource(folders.get(i), PROPERTIES), "")));
      }
      Set<String> known = properties.stringPropertyNames();
      properties.load(new StringReader(overrides.getOrDefault(PROPERTIES, "")));
      for (String key : properties.stringPropertyNames()) {
        if (!known.contains(key)) {
          throw Failure.usage(
              "%s has the unknown key '%s'.%s"
                  .formatted(PROPERTIES, key, Suggestions.didYouMean(key, known)),
              "See ddl-templates/common.");
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return properties;
  }

  /** The statements, which may be none. Variables hold quoted names and literals. */
  public List<String> render(Template template, Map<String, Object> variables) {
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

  private String source(Template template) {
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
    try (InputStream in =
        TemplateFiles.class.getResourceAsStream("/ddl-templates/" + folder + "/" + file)) {
      return in == null ? null : new String(in.readAllBytes(), UTF_8);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
