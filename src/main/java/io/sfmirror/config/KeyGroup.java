package io.sfmirror.config;

import static java.util.Objects.requireNonNull;

import io.sfmirror.secret.Secrets;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The keys that belong to one feature or database, and how they make its settings. {@link
 * ConfigReader} is given a list of these, and treats their keys like its own.
 *
 * @param <T> the settings
 */
public final class KeyGroup<T> {
  /** Returns null if the feature is off. */
  public interface Reader<T> {
    @Nullable T read(Section section, Context context);
  }

  /**
   * What a group may need from outside its section.
   *
   * @param secrets where to register a value that must stay out of logs and messages
   * @param readsRows false for a command that never contacts Salesforce
   */
  public record Context(Secrets secrets, S3Config s3, boolean readsRows) {}

  /** The settings that several groups have read. */
  public record Values(Map<KeyGroup<?>, Object> byGroup) {
    static Values read(List<KeyGroup<?>> groups, Section section, Context context) {
      Map<KeyGroup<?>, Object> values = new HashMap<>();
      for (KeyGroup<?> group : groups) {
        Object settings = group.reader.read(section, context);
        if (settings != null) {
          values.put(group, settings);
        }
      }
      return new Values(values);
    }

    /** Null if the feature is off. */
    public <T> @Nullable T find(KeyGroup<T> group) {
      return group.type.cast(byGroup.get(group));
    }

    /** For a group that always has settings. */
    public <T> T get(KeyGroup<T> group) {
      return requireNonNull(find(group));
    }
  }

  enum Place {
    OWN_SECTION,
    SALESFORCE,
    TARGET,
    EACH_OBJECT
  }

  final Place place;
  final String section;
  final Keys keys;
  private final Class<T> type;
  private final Reader<T> reader;

  private KeyGroup(Place place, String section, Class<T> type, Keys keys, Reader<T> reader) {
    this.place = place;
    this.section = section;
    this.type = type;
    this.keys = keys;
    this.reader = reader;
  }

  /** A top-level section. Its settings are in {@link Config#groups}. */
  public static <T> KeyGroup<T> inSection(String name, Class<T> type, Keys keys, Reader<T> reader) {
    return new KeyGroup<>(Place.OWN_SECTION, name, type, keys, reader);
  }

  /** More keys under {@code salesforce}. Their settings are in {@link SalesforceConfig#groups}. */
  public static <T> KeyGroup<T> inSalesforce(Class<T> type, Keys keys, Reader<T> reader) {
    return new KeyGroup<>(Place.SALESFORCE, "salesforce", type, keys, reader);
  }

  /** More keys under {@code target}. Their settings are in {@link TargetConfig#groups}. */
  public static <T> KeyGroup<T> inTarget(Class<T> type, Keys keys, Reader<T> reader) {
    return new KeyGroup<>(Place.TARGET, "target", type, keys, reader);
  }

  /**
   * More keys for {@code defaults} and each object. Their settings are in {@link
   * ObjectSettings#groups}.
   */
  public static <T> KeyGroup<T> inEachObject(Class<T> type, Keys keys, Reader<T> reader) {
    return new KeyGroup<>(Place.EACH_OBJECT, "defaults", type, keys, reader);
  }

  static List<Keys> keysOf(List<KeyGroup<?>> groups) {
    return groups.stream().map(group -> group.keys).toList();
  }
}
