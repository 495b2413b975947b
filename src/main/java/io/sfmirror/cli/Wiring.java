package io.sfmirror.cli;

import io.sfmirror.config.Config;
import io.sfmirror.config.KeyGroup;
import io.sfmirror.database.Database;
import io.sfmirror.database.Target;
import io.sfmirror.database.custom.CustomDatabase;
import io.sfmirror.database.duckdb.DuckDb;
import io.sfmirror.database.mysql.MySql;
import io.sfmirror.database.postgresql.PostgreSql;
import io.sfmirror.database.trino.Trino;
import io.sfmirror.database.trino.TrinoConfig;
import io.sfmirror.events.EventSettings;
import io.sfmirror.events.Events;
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
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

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
  /** The config keys of the features and databases. */
  static final List<KeyGroup<?>> KEY_GROUPS =
      List.of(
          PrivacyConfig.GROUP,
          EventSettings.GROUP,
          HistorySettings.GROUP,
          FileSettings.GROUP,
          TrinoConfig.GROUP);

  /** A sync calls them in this order. */
  static List<Feature> featuresOf(Config config) {
    return List.of(
        new Privacy(config), new History(), new FilesFeature(config), new Formulas(), new Events());
  }

  /** By the word after {@code jdbc:} in target.url. */
  private static Map<String, Supplier<Database>> databasesFor(Config config) {
    Map<String, Supplier<Database>> databases = new LinkedHashMap<>();
    databases.put("postgresql", PostgreSql::new);
    databases.put("mysql", MySql::new);
    databases.put("mariadb", MySql::new);
    databases.put("duckdb", DuckDb::new);
    databases.put("trino", () -> new Trino(config));
    return databases;
  }

  static Wiring of(Config config, Terminal terminal, Progress progress) {
    Salesforce salesforce =
        new Salesforce(
            config.salesforce(), config.retries(), terminal.secrets(), terminal.environment());
    return new Wiring(
        config, salesforce, targetOf(config), featuresOf(config), terminal.secrets(), progress);
  }

  static Target targetOf(Config config) {
    Map<String, Supplier<Database>> builtIn = databasesFor(config);
    String scheme = config.target().url().reveal().replaceFirst("(?s)^jdbc:([^:]*).*", "$1");
    Database database =
        builtIn.containsKey(scheme)
            ? builtIn.get(scheme).get()
            : new CustomDatabase(config.target().templates(), List.copyOf(builtIn.keySet()));
    return new Target(config, database, featuresOf(config));
  }

  Wiring with(Progress other) {
    return new Wiring(config, salesforce, target, features, secrets, other);
  }

  ObjectRunner runner() {
    return new ObjectRunner(config, salesforce, target, features, secrets, progress);
  }

  OrgSync sync() {
    return new OrgSync(config, runner());
  }

  long apiCalls() {
    return salesforce.apiCalls();
  }
}
