package io.sfmirror.objects;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.sfmirror.config.IdentifierCase;
import io.sfmirror.config.TargetConfig;
import io.sfmirror.failure.Failure;
import io.sfmirror.text.Hashes;
import java.util.Locale;

/** Turns Salesforce's names into the database's. */
public final class Names {
  private static final int HASH_LENGTH = 8;

  private final TargetConfig config;
  private final IdentifierCase letterCase;
  private final int longest;

  public Names(TargetConfig config, int longest) {
    this(config, config.identifierCase(), longest);
  }

  private Names(TargetConfig config, IdentifierCase letterCase, int longest) {
    this.config = config;
    this.letterCase = letterCase;
    this.longest = longest;
  }

  /** For when no database is at hand to say how long a name may be. */
  public static Names unlimited(TargetConfig config) {
    return new Names(config, Integer.MAX_VALUE);
  }

  /** The names that another {@code identifierCase} would give. */
  public Names in(IdentifierCase other) {
    return new Names(config, other, longest);
  }

  /** Only then can two of Salesforce's names become one, as FooBar__c and Foo_Bar__c do. */
  public boolean isSnakeCase() {
    return letterCase == IdentifierCase.SNAKE;
  }

  public String table(String base) {
    return shorten(letterCase.apply(config.tablePrefix()) + letterCase.respell(base));
  }

  public String work(String base) {
    return shorten(letterCase.apply(config.workPrefix()) + letterCase.respell(base));
  }

  /**
   * A stand-in for a name whose table or column another has taken. Its number depends on the name
   * alone, so it is the same in every database.
   */
  static String numbered(String name) {
    return name + "_" + Math.floorMod(Hashes.of(name.toLowerCase(Locale.ROOT)), 1_000_000);
  }

  /** No Salesforce name ends in two underscores and one of these suffixes. */
  public String derived(String table, String suffix) {
    return shorten(table + letterCase.apply("__" + suffix));
  }

  /** The name of a table or a column that a feature keeps beside this one. */
  public String withSuffix(String name, String suffix) {
    return shorten(name + letterCase.apply(suffix));
  }

  public String of(String name) {
    return shorten(letterCase.respell(name));
  }

  /** The refusal to use tables that were made under another {@code identifierCase}. */
  public static Failure changeOfCase(String tables) {
    return Failure.usage(
        "target.identifierCase has changed since sfmirror created "
            + tables
            + ", and it renames no table or column.",
        "Set it back. Or load everything under the new names: beside the old tables, with another"
            + " target.schema or tablePrefix, or anew, with init --drop.");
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
        + letterCase.apply(Hashes.hex(name.toLowerCase(Locale.ROOT)).substring(0, HASH_LENGTH));
  }
}
