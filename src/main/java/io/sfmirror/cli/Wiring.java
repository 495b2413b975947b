package io.sfmirror.cli;

import io.sfmirror.command.ObjectRunner;
import io.sfmirror.command.Preflight;
import io.sfmirror.command.Sync;
import io.sfmirror.config.Config;
import io.sfmirror.config.TrinoConfig;
import io.sfmirror.privacy.Privacy;
import io.sfmirror.report.Progress;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.secret.Secrets;
import io.sfmirror.sync.FileCopies;
import io.sfmirror.target.Target;
import io.sfmirror.target.jdbc.TransactionalTarget;
import io.sfmirror.target.jdbc.trino.TrinoTarget;
import java.util.List;

/**
 * Puts together what the commands are made of. Nothing connects until it is used, and connections
 * are kept from cycle to cycle.
 */
record Wiring(
    Config config, Salesforce salesforce, Target target, Secrets secrets, Progress progress) {
  static Wiring of(Config config, Terminal terminal, Progress progress) {
    Salesforce salesforce =
        new Salesforce(
            config.salesforce(), config.retries(), terminal.secrets(), terminal.environment());
    return new Wiring(config, salesforce, targetOf(config), terminal.secrets(), progress);
  }

  static Target targetOf(Config config) {
    TrinoConfig trino = config.target().trino();
    return trino == null ? new TransactionalTarget(config) : new TrinoTarget(config, trino);
  }

  Wiring with(Progress other) {
    return new Wiring(config, salesforce, target, secrets, other);
  }

  /** Beside the database's own followers, this lists whatever else holds copies of rows. */
  static Privacy privacyOf(Config config, Target target) {
    return new Privacy(config, target, List.of(FileCopies::new));
  }

  Privacy privacy() {
    return privacyOf(config, target);
  }

  Preflight preflight() {
    return new Preflight(config, salesforce, target, privacy());
  }

  ObjectRunner runner() {
    return new ObjectRunner(config, salesforce, secrets, progress);
  }

  Sync sync() {
    return new Sync(config, preflight(), runner(), target, privacy());
  }

  long apiCalls() {
    return salesforce.apiCalls();
  }
}
