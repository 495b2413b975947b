package io.sfmirror.cli;

import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.config.KeyGroup;
import io.sfmirror.config.UrlScheme;
import io.sfmirror.database.Database;
import io.sfmirror.database.DatabaseType;
import io.sfmirror.database.Target;
import io.sfmirror.database.custom.CustomDatabase;
import io.sfmirror.database.duckdb.DuckDb;
import io.sfmirror.database.mysql.MySql;
import io.sfmirror.database.postgresql.PostgreSql;
import io.sfmirror.database.sqlserver.SqlServer;
import io.sfmirror.database.trino.Trino;
import io.sfmirror.events.EventSettings;
import io.sfmirror.events.Events;
import io.sfmirror.events.pubsub.PubSubConfig;
import io.sfmirror.files.FileSettings;
import io.sfmirror.files.FilesFeature;
import io.sfmirror.formulas.Formulas;
import io.sfmirror.history.History;
import io.sfmirror.history.HistorySettings;
import io.sfmirror.privacy.Privacy;
import io.sfmirror.privacy.PrivacyConfig;
import io.sfmirror.report.Progress;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.secret.Secrets;
import io.sfmirror.sync.Feature;
import io.sfmirror.sync.ObjectRunner;
import io.sfmirror.sync.OrgSync;
import io.sfmirror.takeover.OtherTools;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Lists the features and the databases, and puts together what the commands are made of. Nothing
 * connects until it is used, and connections are kept from cycle to cycle.
 */
record Wiring(
    Config config,
    Salesforce salesforce,
    Target target,
    List<Feature> features,
    Secrets secrets,
    Progress progress) {
  private static final List<DatabaseType> DATABASES =
      List.of(PostgreSql.TYPE, MySql.TYPE, SqlServer.TYPE, DuckDb.TYPE, Trino.TYPE);

  private static final List<KeyGroup<?>> KEYS_OF_FEATURES =
      List.of(
          PrivacyConfig.GROUP,
          EventSettings.GROUP,
          PubSubConfig.GROUP,
          HistorySettings.GROUP,
          FileSettings.GROUP);

  /** A sync calls them in this order. */
  static List<Feature> featuresOf(Config config) {
    return List.of(
        new Privacy(config),
        new OtherTools(),
        new History(),
        new FilesFeature(config),
        new Formulas(),
        new Events());
  }

  static List<String> exampleUrls() {
    return DATABASES.stream().map(DatabaseType::example).toList();
  }

  private static List<UrlScheme> urlSchemes() {
    return DATABASES.stream().flatMap(type -> type.schemes().stream()).toList();
  }

  static ConfigReader configReader(Map<String, String> environment, Secrets secrets) {
    List<KeyGroup<?>> keys = new ArrayList<>(KEYS_OF_FEATURES);
    DATABASES.forEach(type -> keys.addAll(type.keys()));
    return new ConfigReader(keys, urlSchemes(), environment, secrets);
  }

  static Wiring of(Config config, Terminal terminal, Progress progress) {
    Salesforce salesforce =
        new Salesforce(
            config.salesforce(), config.retries(), terminal.secrets(), terminal.environment());
    return new Wiring(
        config, salesforce, targetOf(config), featuresOf(config), terminal.secrets(), progress);
  }

  static Target targetOf(Config config) {
    Database database =
        DATABASES.stream()
            .filter(type -> type.isFor(config.target().url().reveal()))
            .findFirst()
            .map(type -> type.factory().apply(config))
            .orElseGet(() -> new CustomDatabase(config.target().templates(), urlSchemes()));
    return new Target(config, database, featuresOf(config));
  }

  Wiring with(Progress other) {
    return new Wiring(config, salesforce, target, features, secrets, other);
  }

  ObjectRunner runner() {
    return new ObjectRunner(config, salesforce, target, features, secrets, progress);
  }

  OrgSync sync() {
    return new OrgSync(runner());
  }

  long apiCalls() {
    return salesforce.apiCalls();
  }
}
