package io.sfmirror.checkpoint;

import com.fasterxml.jackson.annotation.JsonRootName;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The features' sections in one part of a checkpoint, by their stored names. */
public record Sections(Map<String, CheckpointSection> byName) {
  public static final Sections NONE = new Sections(Map.of());

  static String nameOf(Class<? extends CheckpointSection> type) {
    return type.getAnnotation(JsonRootName.class).value();
  }

  public <T extends CheckpointSection> Optional<T> find(Class<T> type) {
    return Optional.ofNullable(type.cast(byName.get(nameOf(type))));
  }

  /** In place of any other of its type. */
  public Sections with(CheckpointSection section) {
    Map<String, CheckpointSection> all = new TreeMap<>(byName);
    all.put(nameOf(section.getClass()), section);
    return new Sections(all);
  }

  public Sections without(Class<? extends CheckpointSection> type) {
    Map<String, CheckpointSection> all = new TreeMap<>(byName);
    all.remove(nameOf(type));
    return new Sections(all);
  }

  Sections afterDrop() {
    Map<String, CheckpointSection> all = new TreeMap<>(byName);
    all.replaceAll((name, section) -> section.afterDrop());
    return new Sections(all);
  }
}
