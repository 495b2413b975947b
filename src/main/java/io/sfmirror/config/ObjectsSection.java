package io.sfmirror.config;

import static java.util.stream.Collectors.joining;

import io.sfmirror.failure.Failure;
import io.sfmirror.problem.ProblemKind;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;

/** Reads the object list, and each object's settings on top of the defaults. */
final class ObjectsSection {
  static final List<String> DEFAULT_KEYS =
      List.of(
          "enabled",
          "watermark",
          "lookback",
          "deletes",
          "massDelete",
          "api",
          "largeExtract",
          "bulkTimeout",
          "upkeepRows",
          "formulaRefresh",
          "reconcile",
          "deepReconcile",
          "window",
          "every",
          "events",
          "eventInterval",
          "startDate",
          "watermarkField",
          "where",
          "fields",
          "excludeFields",
          "refreshFields",
          "indexes",
          "history",
          "keepHistory",
          "historyOfFormulas",
          "blobs",
          "accept");
  static final List<String> OBJECT_KEYS =
      Stream.concat(Stream.of("name", "table"), DEFAULT_KEYS.stream()).toList();
  static final String OFF = "(?i)off|false|no|never";
  private static final Duration DAILY = Duration.ofHours(24);

  private final Section defaults;
  private final Section own;

  private final S3Config s3;

  private ObjectsSection(Section defaults, Section own, S3Config s3) {

    this.s3 = s3;
    this.defaults = defaults;
    this.own = own;
  }

  static ObjectSettings defaults(Section top, S3Config s3) {
    Section defaults = top.section("defaults", DEFAULT_KEYS);
    return new ObjectsSection(defaults, defaults, s3).settings(false);
  }

  static List<ObjectEntry> read(Section top, YamlFile file, S3Config s3) {
    Section defaults = top.section("defaults", DEFAULT_KEYS);
    ObjectSettings plain = defaults(top, s3);
    Map<NamePattern, ObjectEntry> entries = new LinkedHashMap<>();
    Set<NamePattern> detailed = new HashSet<>();
    Consumer<NamePattern> addPlain =
        name -> entries.putIfAbsent(name, new ObjectEntry(name, plain));

    for (Node item : top.items("objects")) {
      if (!(item instanceof MappingNode)) {
        top.names(item).forEach(addPlain);
        continue;
      }
      Section own = new Section(file, item, "an object", OBJECT_KEYS);
      List<NamePattern> names = own.names("name");
      if (!own.has("name")) {
        own.missing("this object has no name. Add one, as in '- name: Account'.");
      }
      for (NamePattern name : names) {
        if (!detailed.add(name)) {
          own.problem(name + " has settings in two places. Merge them into one entry.");
        }
        if (own.has("table") && (name.isWildcard() || names.size() > 1)) {
          own.problem(
              "table", "several objects cannot share one table. Set table on a single object.");
        }
        entries.put(
            name,
            new ObjectEntry(
                name, new ObjectsSection(defaults, own, s3).settings(!name.isWildcard())));
      }
    }
    Path list = top.path("objectsFile");
    if (list != null) {
      try {
        NameLists.read(list).forEach(addPlain);
      } catch (Failure e) {
        file.problem(e.getMessage());
      }
    }

    return List.copyOf(entries.values());
  }

  private ObjectSettings settings(boolean named) {
    Strategy strategy = source("watermark").choice("watermark", Strategy.TARGET_MAX);
    if (strategy == Strategy.WINDOW && !source("window").has("window")) {
      source("watermark")
          .problem(
              "watermark", "'watermark: window' needs a length. Add one, as in 'window: 24h'.");
    }
    if (own.has("fields") && own.has("excludeFields")) {
      own.problem("fields", "fields and excludeFields contradict each other. Keep one.");
    }

    return new ObjectSettings(
        source("enabled").flag("enabled", true),
        strategy,
        source("lookback").parsed("lookback", Times::duration, Duration.ofMinutes(10)),
        source("deletes").choice("deletes", DeleteMode.REMOVE),
        setIn("deletes"),
        source("massDelete").choice("massDelete", MassDelete.AUTO),
        source("api").choice("api", Api.AUTO),
        source("largeExtract").number("largeExtract", 1, 999_999_999, 10_000),
        source("bulkTimeout").parsed("bulkTimeout", Times::positiveDuration, Duration.ofHours(2)),
        source("upkeepRows").number("upkeepRows", 1, 999_999_999, 500_000),
        interval("formulaRefresh", DAILY),
        interval("reconcile", strategy == Strategy.TARGET_MAX ? DAILY : null),
        interval("deepReconcile", Duration.ofDays(30)),
        source("window").parsed("window", Times::positiveDuration),
        pace(),
        eventInterval(),
        history(),
        blobs(),
        source("startDate").parsed("startDate", Times::instant),
        source("watermarkField").text("watermarkField"),
        source("where").parsed("where", ObjectsSection::condition),
        own.text("table"),
        fieldList(source("fields"), "fields"),
        fieldList(source("excludeFields"), "excludeFields"),
        fieldList(source("refreshFields"), "refreshFields"),
        fieldList(source("indexes"), "indexes"),
        named ? namedFields() : List.of(),
        Set.copyOf(source("accept").list("accept", ObjectsSection::acceptableInAdvance)),
        s3);
  }

  private static ProblemKind acceptableInAdvance(String name) {
    List<ProblemKind> allowed =
        Stream.of(ProblemKind.values())
            .filter(kind -> kind.group() == ProblemKind.Group.REPORT)
            .toList();
    return ProblemKind.find(name)
        .filter(allowed::contains)
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "accept cannot have '%s'. It takes the kinds of problem that only report: %s. Accept any other when it comes up, with 'sfmirror accept'"
                        .formatted(
                            name,
                            allowed.stream().map(ProblemKind::toString).collect(joining(", ")))));
  }

  private List<String> namedFields() {
    return Stream.of("fields", "excludeFields", "refreshFields", "indexes")
        .flatMap(key -> fieldList(own, key).stream())
        .filter(name -> !name.equalsIgnoreCase(ObjectSettings.LOOKUPS))
        .toList();
  }

  private SetIn setIn(String key) {
    if (source(key).text(key) == null) {
      return SetIn.NOWHERE;
    }
    return source(key).equals(defaults) ? SetIn.DEFAULTS : SetIn.OWN_ENTRY;
  }

  private Section source(String key) {
    return own.has(key) ? own : defaults;
  }

  private static List<String> fieldList(Section section, String key) {
    List<NamePattern> names = section.names(key);
    if (names.stream().anyMatch(NamePattern::isWildcard)) {
      section.problem(key, key + " takes whole field names, not patterns.");
    }
    return names.stream()
        .map(NamePattern::toString)
        .filter(name -> !(key.equals("indexes") && name.matches(OFF)))
        .toList();
  }

  private @Nullable Duration interval(String key, @Nullable Duration fallback) {
    String text = source(key).text(key);
    if (text == null) {
      return fallback;
    }
    return text.matches(OFF) ? null : source(key).parsed(key, Times::duration);
  }

  private @Nullable Duration eventInterval() {
    Duration interval =
        source("eventInterval")
            .parsed("eventInterval", Times::positiveDuration, Duration.ofSeconds(10));
    requireSwitchFor("events", "eventInterval");
    return source("events").flag("events", false) ? interval : null;
  }

  private @Nullable HistorySettings history() {
    HistorySettings history =
        new HistorySettings(
            source("keepHistory").parsed("keepHistory", ObjectsSection::timeToKeep),
            source("historyOfFormulas").flag("historyOfFormulas", false));
    requireSwitchFor("history", "keepHistory", "historyOfFormulas");
    return source("history").flag("history", false) ? history : null;
  }

  /** Reports an object's own keys that tune a feature which nothing turns on or off. */
  private void requireSwitchFor(String feature, String... keys) {
    boolean lacksSwitch = !own.equals(defaults) && !source(feature).has(feature);
    Stream.of(keys)
        .filter(key -> lacksSwitch && own.has(key))
        .forEach(
            key -> own.problem(key, key + " does nothing by itself. Add '" + feature + ": true'."));
  }

  /** 'off' and 0 are refused: some would mean "keep all" by them, and others "keep none". */
  private static @Nullable Duration timeToKeep(String text) {
    try {
      return text.matches("(?i)all|forever") ? null : Times.positiveDuration(text);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + ", or write all", e);
    }
  }

  private @Nullable StoreLocation blobs() {
    Section section = source("blobs");
    String text = section.text("blobs");
    if (text != null && text.matches("(?i)true|yes|on")) {
      section.problem("blobs", "blobs takes the directory for the files, as in 'blobs: files'.");
      return null;
    }
    return text == null || text.matches(OFF) ? null : StoreLocation.read(section, "blobs", s3);
  }

  private Pace pace() {
    return source("every").parsed("every", ObjectsSection::pace, new Pace(null, false));
  }

  private static Pace pace(String text) {
    try {
      return text.equalsIgnoreCase("auto")
          ? Pace.AUTO
          : new Pace(text.matches(OFF) ? null : Times.duration(text), false);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(e.getMessage() + ", or auto", e);
    }
  }

  /** An unbalanced condition would escape the parentheses that join it to the change filter. */
  private static String condition(String text) {
    int depth = 0;
    boolean quoted = false;
    for (int i = 0; i < text.length() && depth >= 0; i++) {
      char c = text.charAt(i);
      if (quoted && c == '\\') {
        i++;
      } else if (c == '\'') {
        quoted = !quoted;
      } else if (!quoted && (c == '(' || c == ')')) {
        depth += c == '(' ? 1 : -1;
      }
    }
    if (quoted || depth != 0) {
      throw new IllegalArgumentException("its quotes or parentheses do not pair up");
    }
    return text.replaceFirst("(?i)^where\\s+", "");
  }
}
