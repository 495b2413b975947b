package io.sfmirror.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.config.TargetConfig;
import io.sfmirror.text.Hashes;
import java.util.Locale;

/** Turns Salesforce's names into the database's. */
public final class Names {
  private static final int HASH_LENGTH = 8;

  private final TargetConfig config;
  private final int longest;

  public Names(TargetConfig config, int longest) {
    this.config = config;
    this.longest = longest;
  }

  /** For when no database is at hand to say how long a name may be. */
  public static Names unlimited(TargetConfig config) {
    return new Names(config, Integer.MAX_VALUE);
  }

  public String table(String base) {
    return of(config.tablePrefix() + base);
  }

  public String work(String base) {
    return of(config.workPrefix() + base);
  }

  /** No Salesforce name ends in two underscores and one of these suffixes. */
  public String derived(String table, String suffix) {
    return shorten(table + config.identifierCase().apply("__" + suffix));
  }

  public String of(String name) {
    return shorten(config.identifierCase().apply(name));
  }

  private String shorten(String name) {
    if (name.getBytes(UTF_8).length <= longest) {
      return name;
    }
    String head = name;
    while (head.getBytes(UTF_8).length > longest - HASH_LENGTH - 1) {
      head = head.substring(0, head.offsetByCodePoints(head.length(), -1));
    }
    return head
        + "_"
        + config
            .identifierCase()
            .apply(Hashes.hex(name.toLowerCase(Locale.ROOT)).substring(0, HASH_LENGTH));
  }
}
