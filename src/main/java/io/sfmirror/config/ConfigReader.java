package io.sfmirror.config;

import io.sfmirror.model.MirrorException;
import io.sfmirror.model.Retries;
import io.sfmirror.model.Secrets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Reads a config file, and reports all of its problems at once. */
public final class ConfigReader {
  static final List<String> KEYS =
      List.of("salesforce", "target", "parallelism", "retries", "retryDelay", "keepRuns", "defaults",
          "objects", "objectsFile", "excludeObjects");

  private ConfigReader() {}

  public static Config read(Path path, Map<String, String> environment, Secrets secrets) {
    List<String> problems = new ArrayList<>();
    Config config = readLeniently(path, environment, secrets, problems).config();
    if (!problems.isEmpty()) {
      throw MirrorException.usage(String.join("\n", problems));
    }
    return config;
  }

  /** A config whose faulty values read as absent, and which of its sections can be tried out. */
  public record Draft(Config config, boolean salesforceValid, boolean targetValid) {}

  public static Draft readLeniently(
      Path path, Map<String, String> environment, Secrets secrets, List<String> problems) {
    YamlFile file = new YamlFile(path, environment);
    Section top = new Section(file, file.parse(), "the config", KEYS);
    int before = file.problems().size();
    SalesforceConfig salesforce =
        SalesforceSection.read(top.section("salesforce", SalesforceSection.KEYS), file, secrets, before > 0);
    int afterSalesforce = file.problems().size();
    TargetConfig target = TargetSection.read(top.section("target", TargetSection.KEYS), file, secrets);
    int afterTarget = file.problems().size();
    Config config =
        new Config(
            salesforce,
            target,
            top.number("parallelism", 1, 32, 4),
            new Retries(
                top.number("retries", 0, 20, 5),
                top.parsed("retryDelay", Times::positiveDuration, Duration.ofSeconds(1))),
            top.parsed("keepRuns", Times::positiveDuration, Duration.ofDays(30)),
            ObjectsSection.read(top, file),
            top.names("excludeObjects"));
    problems.addAll(file.problems());
    return new Draft(
        config,
        afterSalesforce == before && top.has("salesforce"),
        afterTarget == afterSalesforce && (before == 0 || top.has("target")));
  }
}
