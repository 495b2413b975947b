package io.sfmirror.config;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Retries;
import io.sfmirror.secret.Secrets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads a config file, and reports all of its problems at once. */
public final class ConfigReader {
  static final List<String> KEYS =
      List.of(
          "salesforce",
          "target",
          "s3",
          "parallelism",
          "retries",
          "retryDelay",
          "keepRuns",
          "keepIdleRuns",
          "newObjects",
          "privacy",
          "defaults",
          "objects",
          "objectsFile",
          "excludeObjects");

  private ConfigReader() {}

  /** A part of the config that a command can do without. */
  private enum Unneeded {
    NOTHING,
    LOGIN,
    OBJECTS
  }

  public static Config read(Path path, Map<String, String> environment, Secrets secrets) {
    return read(path, environment, secrets, Unneeded.NOTHING);
  }

  public static Config readWithoutLogin(
      Path path, Map<String, String> environment, Secrets secrets) {
    return read(path, environment, secrets, Unneeded.LOGIN);
  }

  public static Config readWithoutObjects(
      Path path, Map<String, String> environment, Secrets secrets) {
    return read(path, environment, secrets, Unneeded.OBJECTS);
  }

  /** For a config that is yet to be saved at the path. It may lack its objects. */
  public static Config readUnsaved(
      Path path, String text, Map<String, String> environment, Secrets secrets) {
    return read(new YamlFile(path, text, environment, secrets), secrets, Unneeded.OBJECTS);
  }

  private static Config read(
      Path path, Map<String, String> environment, Secrets secrets, Unneeded unneeded) {
    return read(new YamlFile(path, environment, secrets), secrets, unneeded);
  }

  private static Config read(YamlFile file, Secrets secrets, Unneeded unneeded) {
    List<String> problems = new ArrayList<>();
    Config config = draft(file, secrets, unneeded, problems).config();
    if (!problems.isEmpty()) {
      throw Failure.usage(problems);
    }
    return config;
  }

  /** A config whose faulty values read as absent, and which of its sections can be tried out. */
  public record Draft(
      Config config, boolean salesforceValid, boolean targetValid, boolean privacyValid) {}

  public static Draft readLeniently(
      Path path, Map<String, String> environment, Secrets secrets, List<String> problems) {
    return draft(new YamlFile(path, environment, secrets), secrets, Unneeded.NOTHING, problems);
  }

  private static Draft draft(
      YamlFile file, Secrets secrets, Unneeded unneeded, List<String> problems) {
    Section top = new Section(file, file.parse(), "the config", KEYS);
    Set<String> atTop = Set.copyOf(file.problems());
    int before = atTop.size();
    SalesforceConfig salesforce =
        SalesforceSection.read(
            top.section("salesforce", SalesforceSection.KEYS), file, secrets, before > 0);
    if (unneeded == Unneeded.LOGIN) {
      file.problems().retainAll(atTop);
    }
    int afterSalesforce = file.problems().size();
    S3Config s3 = S3Section.read(top.section("s3", S3Section.KEYS), secrets);
    TargetConfig target =
        TargetSection.read(top.section("target", TargetSection.KEYS), file, secrets, s3);
    int afterTarget = file.problems().size();
    PrivacyConfig privacy =
        PrivacySection.read(
            top.section("privacy", PrivacySection.KEYS), secrets, unneeded != Unneeded.LOGIN);
    boolean privacyValid = file.problems().size() == afterTarget;
    Config config =
        new Config(
            salesforce,
            target,
            s3,
            top.number("parallelism", 1, 32, 4),
            new Retries(
                top.number("retries", 0, 20, 5),
                top.parsed("retryDelay", Times::positiveDuration, Duration.ofSeconds(1))),
            retention(top),
            top.choice("newObjects", NewObjects.FAIL),
            privacy,
            ObjectsSection.defaults(top, s3),
            ObjectsSection.read(top, file, s3),
            top.names("excludeObjects"));
    if (config.objects().isEmpty()
        && unneeded != Unneeded.OBJECTS
        && file.problems().size() == afterTarget) {
      top.missing("no objects are listed. Add some, as in 'objects: [Account, Contact]'.");
    }
    problems.addAll(file.problems());
    return new Draft(
        config,
        afterSalesforce == before && top.has("salesforce"),
        afterTarget == afterSalesforce && (before == 0 || top.has("target")),
        privacyValid);
  }

  private static RunRetention retention(Section top) {
    Duration written = top.parsed("keepRuns", Times::positiveDuration);
    boolean invalid = written == null && top.has("keepRuns");
    Duration all = requireNonNullElse(written, Duration.ofDays(30));
    Duration idle = top.parsed("keepIdleRuns", Times::duration, all);
    if (!invalid && idle.compareTo(all) > 0) {
      top.problem(
          "keepIdleRuns",
          "keepIdleRuns is longer than keepRuns ("
              + Times.format(all)
              + "), which covers all entries. Lower it, or raise keepRuns.");
    }
    return new RunRetention(all, idle);
  }
}
