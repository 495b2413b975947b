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
     * It is not erased. It links a document to an erased record, so that document has to be looked
     * at.
     */
    DOCUMENT_LINK
  }

  public boolean isErased() {
    return role != Role.DOCUMENT_LINK;
  }

  public boolean isNamed() {
    return role == Role.NAMED || role == Role.NAMED_WITH_RELATED;
  }

  /** The entry for another record in the same erasure. */
  public ErasureEntry with(String otherObject, String otherId, Role otherRole) {
    return new ErasureEntry(otherObject, otherId, request, otherRole);
  }
}
