package io.sfmirror.config;

import static java.util.stream.Collectors.joining;

import io.sfmirror.config.ObjectSettings.Api;
import io.sfmirror.config.ObjectSettings.MassDelete;
import io.sfmirror.failure.Failure;
import io.sfmirror.problem.ProblemKind;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;

/** Reads the object list, and each object's settings on top of the defaults. */
final class ObjectsReader {
  // The keys that an object can have, and the defaults cannot.
  private static final Keys ENTRY_KEYS = new Keys();
  private static final Key<List<NamePattern>> NAME = ENTRY_KEYS.list("name", NamePattern::new);
  private static final Key<String> TABLE = ENTRY_KEYS.text("table");

  private static final Keys KEYS = new Keys();
  private static final Key<Boolean> ENABLED = KEYS.flag("enabled", true);
  private static final Key<Strategy> WATERMARK = KEYS.choice("watermark", Strategy.TARGET_MAX);
  private static final Key<Duration> LOOKBACK =
      KEYS.parsed("lookback", Times::duration, Duration.ofMinutes(10));
  private static final Key<DeleteMode> DELETES = KEYS.choice("deletes", DeleteMode.REMOVE);
  private static final Key<MassDelete> MASS_DELETE = KEYS.choice("massDelete", MassDelete.AUTO);
  private static final Key<Api> API = KEYS.choice("api", Api.AUTO);
  // Bulk catches up with SOAP at about 20,000 rows. But Salesforce cuts SOAP pages from 2,000 rows
  // to 200 for an object with two custom long text fields, and Bulk then wins much sooner.
  private static final Key<Integer> LARGE_EXTRACT =
      KEYS.number("largeExtract", 1, 999_999_999, 10_000);
  private static final Key<Duration> BULK_TIMEOUT =
      KEYS.parsed("bulkTimeout", Times::positiveDuration, Duration.ofHours(2));
  private static final Key<Integer> UPKEEP_ROWS =
      KEYS.number("upkeepRows", 1, 999_999_999, 500_000);
  private static final Key<Duration> FORMULA_REFRESH =
      KEYS.interval("formulaRefresh", Duration.ofHours(24));
  private static final Key<Duration> RECONCILE =
      KEYS.custom(
          "reconcile",
          (section, key) ->
              section.interval(
                  key,
                  section.get(WATERMARK) == Strategy.TARGET_MAX ? Duration.ofHours(24) : null));
  private static final Key<Duration> DEEP_RECONCILE =
      KEYS.interval("deepReconcile", Duration.ofDays(30));
  private static final Key<Duration> WINDOW = KEYS.parsed("window", Times::positiveDuration);
  private static final Key<Pace> EVERY = KEYS.parsed("every", Pace::parse, new Pace(null, false));
  private static final Key<Instant> START_DATE = KEYS.parsed("startDate", Times::instant);
  private static final Key<String> WATERMARK_FIELD = KEYS.text("watermarkField");
  private static final Key<String> WHERE = KEYS.parsed("where", ObjectsReader::condition);
  private static final Key<List<String>> FIELDS = KEYS.fieldNames("fields");
  private static final Key<List<String>> EXCLUDE_FIELDS = KEYS.fieldNames("excludeFields");
  private static final Key<List<String>> REFRESH_FIELDS = KEYS.fieldNames("refreshFields");
  private static final Key<List<String>> INDEXES =
      KEYS.fieldNames("indexes", name -> !Keys.isOff(name));
  private static final Key<List<ProblemKind>> ACCEPT =
      KEYS.list("accept", ObjectsReader::acceptableInAdvance);

  private final List<KeyGroup<?>> groups;
  private final KeyGroup.Context context;
  private final Keys keys;
  private final Section defaults;
  private final ObjectSettings defaultSettings;

  /** Reads the defaults, which {@code top} has under {@code defaultsKey}. */
  ObjectsReader(
      Section top, Key<?> defaultsKey, List<KeyGroup<?>> groups, KeyGroup.Context context) {
    this.groups = groups;
    this.context = context;
    this.keys = entryKeys(groups);
    this.defaults = top.section(defaultsKey.name(), defaultKeys(groups));
    this.defaultSettings = settings(defaults, false);
  }

  private static Keys defaultKeys(List<KeyGroup<?>> groups) {
    return KEYS.joinedBy(KeyGroup.keysOf(groups));
  }

  static Keys entryKeys(List<KeyGroup<?>> groups) {
    return ENTRY_KEYS.joinedBy(List.of(defaultKeys(groups)));
  }

  ObjectSettings defaults() {
    return defaultSettings;
  }

  /** The entries of the list, then those of the file that has more names. */
  List<ObjectEntry> entries(Section top, Key<?> listKey, Key<Path> fileKey) {
    Map<NamePattern, ObjectEntry> entries = new LinkedHashMap<>();
    Set<NamePattern> detailed = new HashSet<>();
    Consumer<NamePattern> addPlain =
        name -> entries.putIfAbsent(name, new ObjectEntry(name, defaultSettings));
    for (Node item : top.items(listKey)) {
      if (!(item instanceof MappingNode)) {
        top.list(item, NamePattern::new).forEach(addPlain);
        continue;
      }
      Section own = defaults.overriddenBy(item, "an object", keys);
      List<NamePattern> names = own.get(NAME);
      if (!own.has(NAME)) {
        own.missing("this object has no name. Add one, as in '- name: Account'.");
      }
      for (NamePattern name : names) {
        if (!detailed.add(name)) {
          own.problem(name + " has settings in two places. Merge them into one entry.");
        }
        if (own.has(TABLE) && (name.isWildcard() || names.size() > 1)) {
          own.problem(
              TABLE, "several objects cannot share one table. Set table on a single object.");
        }
        entries.put(name, new ObjectEntry(name, settings(own, !name.isWildcard())));
      }
    }
    Path file = top.find(fileKey);
    if (file != null) {
      try {
        NameLists.read(file).forEach(addPlain);
      } catch (Failure e) {
        top.problemInOtherFile(e.getMessage());
      }
    }
    return List.copyOf(entries.values());
  }

  private ObjectSettings settings(Section section, boolean isOfOneObject) {
    if (section.get(WATERMARK) == Strategy.WINDOW && !section.has(WINDOW)) {
      section.problem(
          WATERMARK, "'watermark: window' needs a length. Add one, as in 'window: 24h'.");
    }
    if (section.hasOwn(FIELDS) && section.hasOwn(EXCLUDE_FIELDS)) {
      section.problem(FIELDS, "fields and excludeFields contradict each other. Keep one.");
    }
    return new ObjectSettings(
        section.get(ENABLED),
        section.get(WATERMARK),
        section.get(LOOKBACK),
        section.get(DELETES),
        section.setIn(DELETES),
        section.get(MASS_DELETE),
        section.get(API),
        section.get(LARGE_EXTRACT),
        section.get(BULK_TIMEOUT),
        section.get(UPKEEP_ROWS),
        section.find(FORMULA_REFRESH),
        section.find(RECONCILE),
        section.find(DEEP_RECONCILE),
        section.find(WINDOW),
        section.get(EVERY),
        section.find(START_DATE),
        section.find(WATERMARK_FIELD),
        section.find(WHERE),
        section.find(TABLE),
        section.get(FIELDS),
        section.get(EXCLUDE_FIELDS),
        section.get(REFRESH_FIELDS),
        section.get(INDEXES),
        fieldsIn(section, key -> true),
        fieldsIn(section, key -> isOfOneObject && section.hasOwn(key)),
        Set.copyOf(section.get(ACCEPT)),
        context.s3(),
        KeyGroup.Values.read(groups, section, context));
  }

  private List<String> fieldsIn(Section section, Predicate<Key<?>> lists) {
    return keys.fieldLists().stream()
        .filter(lists)
        .flatMap(key -> section.get(key).stream())
        .filter(name -> !name.equalsIgnoreCase(ObjectSettings.LOOKUPS))
        .toList();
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
