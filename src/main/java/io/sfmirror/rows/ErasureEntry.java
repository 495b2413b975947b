package io.sfmirror.rows;

/**
 * One record's part in an erasure.
 *
 * @param request the Id that was given to {@code erase}
 */
public record ErasureEntry(String object, String id, String request, Role role) {
  /** Why the record is listed. The names are stored. */
  public enum Role {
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

  public boolean isErased() {
    return isNamed() || role == Role.TAKEN;
  }

  public boolean isNamed() {
    return role == Role.NAMED || role == Role.NAMED_WITH_RELATED;
  }

  /** The entry for another record in the same erasure. */
  public ErasureEntry with(String otherObject, String otherId, Role otherRole) {
    return new ErasureEntry(otherObject, otherId, request, otherRole);
  }
}
