package io.sfmirror.privacy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * One record's part in an erasure.
 *
 * @param request the Id that was given to {@code erase}
 */
record ErasureEntry(String object, String id, String request, Role role) {
  /** Why the record is listed. The names are stored. */
  enum Role {
    /** It was named, or is the other half of a person account that was. */
    NAMED,
    /** The same, with {@code --related}. */
    NAMED_WITH_RELATED,
    /** It went with a named record. */
    TAKEN,
    /**
     * It was in its table, and came to point to a named record only after the erasure. Nobody has
     * asked for it to go, so it stays.
     */
    KEPT,
    /**
     * It is not erased. It is a document that is linked to an erased record, or the row that links
     * it. So the document may have to go once more is known of it.
     */
    DOCUMENT_LINK
  }

  boolean isErased() {
    return isNamed() || role == Role.TAKEN;
  }

  boolean isNamed() {
    return role == Role.NAMED || role == Role.NAMED_WITH_RELATED;
  }

  /** The entry for another record in the same erasure. */
  ErasureEntry with(String otherObject, String otherId, Role otherRole) {
    return new ErasureEntry(otherObject, otherId, request, otherRole);
  }

  /**
   * The Ids that are erased, each once. An entry from before the first sync spells its object as
   * the config does.
   */
  static Map<String, List<String>> idsByObject(Collection<ErasureEntry> entries) {
    Map<String, List<String>> ids =
        entries.stream()
            .filter(ErasureEntry::isErased)
            .collect(
                groupingBy(
                    ErasureEntry::object,
                    () -> new TreeMap<>(String.CASE_INSENSITIVE_ORDER),
                    mapping(ErasureEntry::id, toList())));
    ids.replaceAll((object, some) -> some.stream().distinct().toList());
    return ids;
  }
}
