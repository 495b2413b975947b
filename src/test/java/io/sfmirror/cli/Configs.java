package io.sfmirror.cli;

import io.sfmirror.config.Config;
import io.sfmirror.config.ConfigReader;
import io.sfmirror.config.KeyGroup;
import io.sfmirror.secret.Secrets;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** Reads configs with the keys of all features and databases, as the commands do. */
public final class Configs {
  public static final List<KeyGroup<?>> GROUPS = Wiring.KEY_GROUPS;

  private Configs() {}

  public static Config read(Path path, Map<String, String> environment, Secrets secrets) {
    return new ConfigReader(GROUPS, environment, secrets).read(path, ConfigReader.Unneeded.NOTHING);
  }
}
