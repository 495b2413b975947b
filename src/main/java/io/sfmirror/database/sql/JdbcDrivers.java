package io.sfmirror.database.sql;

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

  static void requireBuiltIn(String url) {
    try {
      DriverManager.getDriver(url);
    } catch (SQLException e) {
      throw Failure.usage(
          "No JDBC driver accepts target.url.",
          "Write it as jdbc:postgresql://host:5432/database with user and password as keys of their"
              + " own, or set target.driver to the jar of another database's driver.");
    }
  }

  static Driver load(Path jar, String url) {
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
