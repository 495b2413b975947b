package io.sfmirror.replication;

import io.sfmirror.config.Config;
import io.sfmirror.database.Database;
import io.sfmirror.failure.ExitCode;
import io.sfmirror.failure.Retries;
import io.sfmirror.salesforce.Salesforce;
import io.sfmirror.secret.Secrets;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One config's connections. Both open on first use and are kept from run to run. */
public final class Mirror implements AutoCloseable {
  private static final int FILE_RETRIES = 3;

  private final Config config;
  private final Secrets secrets;
  private final Map<String, String> environment;
  private final Progress progress;
  private @Nullable Salesforce salesforce;
  private volatile @Nullable Database database;
  private final Object databaseLock = new Object();

  public Mirror(
      Config config, Secrets secrets, Map<String, String> environment, Progress progress) {
    this.config = config;
    this.secrets = secrets;
    this.environment = environment;
    this.progress = progress;
  }

  public Config config() {
    return config;
  }

  Secrets secrets() {
    return secrets;
  }

  Progress progress() {
    return progress;
  }

  synchronized Salesforce salesforce() {
    if (salesforce == null) {
      salesforce = new Salesforce(config.salesforce(), config.retries(), secrets, environment);
    }
    return salesforce;
  }

  /** The calls of the current or last run. */
  public synchronized long apiCalls() {
    return salesforce == null ? 0 : salesforce.apiCalls();
  }

  /** The org's daily calls, as of the last reply. */
  public record Quota(long used, long limit) {}

  public synchronized Quota quota() {
    return salesforce == null
        ? new Quota(0, 0)
        : new Quota(salesforce.usage().used(), salesforce.usage().limit());
  }

  /** A missing database file is not created by looking at it. */
  Database database() {
    return open(false);
  }

  Database writableDatabase() {
    return open(true);
  }

  private Database open(boolean mayCreate) {
    synchronized (databaseLock) {
      Database open = database;
      if (open != null && !(mayCreate && open.isStandIn())) {
        return open;
      }
      close();
      // A reader, or status, may have the database file open for a moment.
      Retries brief =
          new Retries(Math.min(FILE_RETRIES, config.retries().times()), config.retries().delay());
      open =
          brief.run(
              "Opening the database",
              failure -> failure.code() == ExitCode.POSTPONED,
              () -> Database.open(config.target(), config.parallelism(), mayCreate));
      database = open;
      return open;
    }
  }

  /** Lets go of a database file, so that other programs can open it until the next run. */
  public void releaseFile() {
    Database open = database;
    if (open != null && open.isFile()) {
      close();
    }
  }

  /** Cancels running statements, from any thread. */
  public void cancel() {
    Database open = database;
    if (open != null) {
      open.cancel();
    }
  }

  @Override
  public void close() {
    synchronized (databaseLock) {
      Database open = database;
      database = null;
      if (open != null) {
        open.close();
      }
    }
  }
}
