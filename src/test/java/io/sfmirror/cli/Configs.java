package io.sfmirror.cli;

import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.secret.Secrets;
import java.nio.file.Path;
import java.util.Map;

/** Reads configs with the keys of all features and databases, as the commands do. */
public final class Configs {

  private Configs() {}

  public static ConfigReader reader() {
    return Wiring.configReader(Map.of(), new Secrets());
  }

  public static Config read(Path path, Map<String, String> environment, Secrets secrets) {
    return Wiring.configReader(environment, secrets).read(path, ConfigReader.Unneeded.NOTHING);
  }
}
