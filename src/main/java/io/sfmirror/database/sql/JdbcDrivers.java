package io.sfmirror.database.sql;

import io.sfmirror.config.TargetConfig;
import io.sfmirror.database.dialect.Dialect;
import io.sfmirror.failure.Failure;
import io.sfmirror.failure.Failure.Code;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;

/** Finds the JDBC driver for a URL. */
final class JdbcDrivers {
  private JdbcDrivers() {}

  /** Throws if there is none that accepts the URL. */
  static Driver find(TargetConfig config, Dialect dialect, String url) {
    if (config.driver() != null) {
      Driver loaded = load(config.driver(), url);
      // The loaders use a bundled driver's own classes, so another copy of it cannot stand in.
      return DriverManager.drivers()
          .filter(bundled -> bundled.getClass().getName().equals(loaded.getClass().getName()))
          .findFirst()
          .orElse(loaded);
    }
    try {
      Driver own = dialect.driver().orElse(null);
      return own != null && own.acceptsURL(url) ? own : DriverManager.getDriver(url);
    } catch (SQLException e) {
      throw Failure.usage(
          "No JDBC driver accepts target.url.",
          "Write it as jdbc:postgresql://host:5432/database with user and password as keys of their"
              + " own, or set target.driver to the jar of another database's driver.");
    }
  }

  private static Driver load(Path jar, String url) {
    String problem = "target.driver " + jar + " is not a jar with a JDBC driver for target.url.";
    String remedy = "Correct the path or the URL.";
    try {
      // The loader stays open, as the driver loads classes for as long as it runs.
      ClassLoader loader =
          new URLClassLoader(new URL[] {jar.toUri().toURL()}, ClassLoader.getPlatformClassLoader());
      for (Driver driver : ServiceLoader.load(Driver.class, loader)) {
        if (driver.acceptsURL(url)) {
          return driver;
        }
      }
    } catch (IOException | SQLException | ServiceConfigurationError e) {
      throw new Failure(Code.USAGE, problem, remedy, e);
    }
    throw Failure.usage(problem, remedy);
  }
}
