package io.sfmirror.privacy;

import io.sfmirror.rows.ErasureEntry;
import io.sfmirror.rows.ErasureEntry.Role;
import java.util.List;
import java.util.Set;

/**
 * A lookup, and whether an erasure follows it from the parent to the rows that point there.
 *
 * @param parents the objects that its describe names
 */
record Lookup(String object, String field, List<String> parents) {
  static final String DOCUMENT = "ContentDocument";
  static final String VERSION = "ContentVersion";
  static final String LINK = "ContentDocumentLink";
  static final String DOCUMENT_ID = "ContentDocumentId";

  private static final int KEY_PREFIX_LENGTH = 3;
  // The describe of a lookup with more parents lists only those that the user can see.
  private static final int MOST_PARENTS = 3;
  private static final Set<Role> ERASED = Set.of(Role.NAMED, Role.NAMED_WITH_RELATED, Role.TAKEN);

  /**
   * The lookups that make this object's rows their parents' own content. They are known by name, so
   * a table that lacks one can be noticed.
   */
  static List<String> toOwnerOfContent(String object) {
    return switch (object) {
      case "Attachment", "Note", "FieldHistoryArchive" -> List.of("ParentId");
      case VERSION -> List.of(DOCUMENT_ID);
      default ->
          FieldHistory.trackedObject(object)
              .map(
                  tracked ->
                      tracked.contains("__")
                          ? List.of("ParentId")
                          : List.of(tracked + "Id", "ParentId"))
              .orElse(List.of());
    };
  }

  /**
   * Whether the row is the parent's own content. A person account is its contact's, as they are one
   * record.
   */
  boolean leadsToOwner() {
    return toOwnerOfContent(object).contains(field) || is("Account", "PersonContactId");
  }

  /**
   * Whether it says that a document is attached to the parent. The document may be attached to
   * others too.
   */
  boolean linksDocument() {
    return is(LINK, "LinkedEntityId") || is(VERSION, "FirstPublishLocationId");
  }

  private boolean namesOwnerOrEditor() {
    return field.equals("OwnerId")
        || (parents.contains("User") && (field.endsWith("ById") || field.contains("Owner")));
  }

  private boolean is(String otherObject, String otherField) {
    return object.equals(otherObject) && field.equals(otherField);
  }

  /** The roles of the erased parents from which it is followed. */
  Set<Role> rolesFollowed() {
    if (leadsToOwner() || linksDocument()) {
      return ERASED;
    }
    if (is(LINK, DOCUMENT_ID)) {
      return Set.of(Role.NAMED_WITH_RELATED, Role.TAKEN);
    }
    return namesOwnerOrEditor() ? Set.of() : Set.of(Role.NAMED_WITH_RELATED);
  }

  /**
   * A row of the parent's own object is another person or case, and is never taken. The Ids show
   * that, even after the object was renamed.
   */
  boolean isFollowedFrom(ErasureEntry parent, String rowId) {
    return rolesFollowed().contains(parent.role()) && !haveSamePrefix(parent.id(), rowId);
  }

  /** An Id's first three characters, its key prefix, say which object it belongs to. */
  static boolean haveSamePrefix(String id, String other) {
    return id.regionMatches(0, other, 0, KEY_PREFIX_LENGTH);
  }

  boolean mayPointTo(String parent) {
    boolean takesAnyParent =
        linksDocument() || object.equals("Attachment") || object.equals("Note");
    return takesAnyParent
        || parents.isEmpty()
        || parents.size() > MOST_PARENTS
        || parents.stream().anyMatch(parent::equalsIgnoreCase);
  }
}
