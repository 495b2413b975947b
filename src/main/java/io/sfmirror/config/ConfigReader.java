package io.sfmirror.config;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.config.Config.NewObjects;
import io.sfmirror.config.Config.RunRetention;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Retries;
import io.sfmirror.secret.Secrets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a config file, and reports all of its problems at once. */
public final class ConfigReader {
  private static final Keys KEYS = new Keys();
  private static final Key<?> SALESFORCE = KEYS.nested("salesforce");
  private static final Key<?> TARGET = KEYS.nested("target");
  private static final Key<?> S3 = KEYS.nested("s3");
  private static final Key<Integer> PARALLELISM = KEYS.number("parallelism", 1, 32, 4);
  private static final Key<Integer> RETRIES = KEYS.number("retries", 0, 20, 5);
  private static final Key<Duration> RETRY_DELAY =
      KEYS.parsed("retryDelay", Times::positiveDuration, Duration.ofSeconds(1));
  private static final Key<Duration> KEEP_RUNS =
      KEYS.parsed("keepRuns", Times::positiveDuration, Duration.ofDays(30));
  private static final Key<Duration> KEEP_IDLE_RUNS =
      KEYS.custom("keepIdleRuns", ConfigReader::keepIdleRuns);
  private static final Key<NewObjects> NEW_OBJECTS = KEYS.choice("newObjects", NewObjects.FAIL);
  private static final Key<?> DEFAULTS = KEYS.nested("defaults");
  private static final Key<?> OBJECTS = KEYS.nested("objects");
  private static final Key<Path> OBJECTS_FILE = KEYS.path("objectsFile");
  private static final Key<List<NamePattern>> EXCLUDE_OBJECTS =
      KEYS.list("excludeObjects", NamePattern::new);

  /** A part of the config that a command can do without. */
  public enum Unneeded {
    NOTHING,
    LOGIN,
    OBJECTS,
    LOGIN_AND_OBJECTS;

    boolean includesLogin() {
      return this == LOGIN || this == LOGIN_AND_OBJECTS;
    }

    boolean includesObjects() {
      return this == OBJECTS || this == LOGIN_AND_OBJECTS;
    }
  }

  /**
   * A config whose faulty values read as absent, and which of its sections can be tried out.
   *
   * @param featuresValid whether the features' own sections have no mistake
   */
  public record Draft(
      Config config,
      List<String> problems,
      boolean salesforceValid,
      boolean targetValid,
      boolean featuresValid) {
    private Config requireValid() {
      if (!problems.isEmpty()) {
        throw Failure.usage(problems);
      }
      return config;
    }
  }

  private final List<KeyGroup<?>> groups;
  private final List<UrlScheme> schemes;
  private final Map<String, String> environment;
  private final Secrets secrets;

  /**
   * {@code groups} are the keys of the features and databases, and {@code schemes} the built-in
   * databases' URLs.
   */
  public ConfigReader(
      List<KeyGroup<?>> groups,
      List<UrlScheme> schemes,
      Map<String, String> environment,
      Secrets secrets) {
    this.groups = groups;
    this.schemes = schemes;
    this.environment = environment;
    this.secrets = secrets;
  }

  public Config read(Path path, Unneeded unneeded) {
    return draft(path, TextFiles.read(path, "config file"), unneeded).requireValid();
  }

  /** For a config that is yet to be saved at the path. It may lack its objects. */
  public Config readUnsaved(Path path, String text) {
    return draft(path, text, Unneeded.OBJECTS).requireValid();
  }

  public Draft readLeniently(Path path) {
    return draft(path, TextFiles.read(path, "config file"), Unneeded.NOTHING);
  }

  List<KeyGroup<?>> groupsIn(KeyGroup.Place place) {
    return groups.stream().filter(group -> group.place == place).toList();
  }

  Keys topKeys() {
    Keys sections = new Keys().listedBefore(DEFAULTS.name());
    groupsIn(KeyGroup.Place.OWN_SECTION).forEach(group -> sections.nested(group.section));
    return KEYS.joinedBy(List.of(sections));
  }

  Keys salesforceKeys() {
    return SalesforceConfig.KEYS
        .joinedBy(KeyGroup.keysOf(groupsIn(KeyGroup.Place.SALESFORCE)))
        .joinedBy(List.of(LoginReader.KEYS));
  }

  Keys targetKeys() {
    return TargetConfig.KEYS.joinedBy(KeyGroup.keysOf(groupsIn(KeyGroup.Place.TARGET)));
  }

  private Draft draft(Path path, String text, Unneeded unneeded) {
    YamlFile file = new YamlFile(path, text, environment, secrets);
    Set<String> problems = file.problems();
    Section top = new Section(file, file.parse(), "the config", topKeys(), null);
    Set<String> atTop = Set.copyOf(problems);

    S3Config s3 = S3Config.read(top.section(S3.name(), S3Config.KEYS), secrets);
    Set<String> afterS3 = Set.copyOf(problems);
    KeyGroup.Context context = new KeyGroup.Context(secrets, s3, !unneeded.includesLogin());

    SalesforceConfig salesforce =
        SalesforceConfig.read(
            top.section(SALESFORCE.name(), salesforceKeys()),
            groupsIn(KeyGroup.Place.SALESFORCE),
            context,
            !atTop.isEmpty());
    if (unneeded.includesLogin()) {
      problems.retainAll(afterS3);
    }
    int afterSalesforce = problems.size();

    TargetConfig target =
        TargetConfig.read(
            top.section(TARGET.name(), targetKeys()),
            schemes,
            groupsIn(KeyGroup.Place.TARGET),
            context);
    int afterTarget = problems.size();

    Map<KeyGroup<?>, Object> sections = new HashMap<>();
    for (KeyGroup<?> group : groupsIn(KeyGroup.Place.OWN_SECTION)) {
      sections.putAll(
          KeyGroup.Values.read(List.of(group), top.section(group.section, group.keys), context)
              .byGroup());
    }
    boolean featuresValid = problems.size() == afterTarget;

    int parallelism = top.get(PARALLELISM);
    Retries retries = new Retries(top.get(RETRIES), top.get(RETRY_DELAY));
    RunRetention keepRuns = new RunRetention(top.get(KEEP_RUNS), top.get(KEEP_IDLE_RUNS));
    NewObjects newObjects = top.get(NEW_OBJECTS);
    ObjectsReader objects =
        new ObjectsReader(top, DEFAULTS, groupsIn(KeyGroup.Place.EACH_OBJECT), context);
    Config config =
        new Config(
            salesforce,
            target,
            s3,
            parallelism,
            retries,
            keepRuns,
            newObjects,
            objects.defaults(),
            objects.entries(top, OBJECTS, OBJECTS_FILE),
            top.get(EXCLUDE_OBJECTS),
            new KeyGroup.Values(sections));
    if (config.objects().isEmpty()
        && !unneeded.includesObjects()
        && problems.size() == afterTarget) {
      top.missing("no objects are listed. Add some, as in 'objects: [Account, Contact]'.");
    }
    boolean salesforceValid = afterSalesforce == afterS3.size() && top.has(SALESFORCE);
    boolean targetValid =
        afterS3.size() == atTop.size()
            && afterTarget == afterSalesforce
            && (atTop.isEmpty() || top.has(TARGET));
    return new Draft(config, List.copyOf(problems), salesforceValid, targetValid, featuresValid);
  }

  /** The default is keepRuns, which is also the limit. */
  private static Duration keepIdleRuns(Section top, Key<Duration> key) {
    Duration all = top.get(KEEP_RUNS);
    boolean limitIsInvalid =
        top.has(KEEP_RUNS) && top.parsed(KEEP_RUNS, Times::positiveDuration) == null;
    Duration idle = requireNonNullElse(top.parsed(key, Times::duration), all);
    if (!limitIsInvalid && idle.compareTo(all) > 0) {
      top.problem(
          key,
          "keepIdleRuns is longer than keepRuns ("
              + Times.format(all)
              + "), which covers all entries. Lower it, or raise keepRuns.");
    }
    return idle;
  }
}
