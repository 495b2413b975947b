package io.sfmirror.privacy;

import io.sfmirror.privacy.ErasureEntry.Role;
import java.util.Collection;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * A lookup, and whether an erasure follows it from the parent to the rows that point there.
 *
 * @param parents the objects that its describe names
 */
record ErasureLink(String object, String field, List<String> parents) {
  static final String DOCUMENT = "ContentDocument";
  static final String VERSION = "ContentVersion";
  static final String NOTE = "ContentNote";
  static final String LINK = "ContentDocumentLink";
  static final String DOCUMENT_ID = "ContentDocumentId";

  private static final int KEY_PREFIX_LENGTH = 3;

  private static final int MOST_PARENTS = 3;
  private static final Pattern OWNER_OR_EDITOR =
      Pattern.compile("(?i:.*(owner|editor|creator|author).*)|.*(By|_by)(Id|__c)");
  private static final String USER_PREFIX = "005";
  private static final Set<Role> ERASED = Set.of(Role.NAMED, Role.NAMED_WITH_RELATED, Role.TAKEN);

  /**
   * Whether it is one such as WhatId, which takes much of the org. Its describe lists only the
   * objects that the user can see, and neither formulas nor field history reach through it.
   */
  static boolean takesManyObjects(List<String> parents) {
    return parents.size() > MOST_PARENTS;
  }

  /**
   * The lookups that make this object's rows their parents' own content. They are known by name, so
   * a table that lacks one can be noticed.
   */
  static List<String> contentLookupsOf(String object) {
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
  boolean isContentOfParent() {
    return contentLookupsOf(object).contains(field) || is("Account", "PersonContactId");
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
        || (parents.contains("User") && OWNER_OR_EDITOR.matcher(field).matches());
  }

  private boolean is(String otherObject, String otherField) {
    return object.equals(otherObject) && field.equals(otherField);
  }

  /** The roles of the erased parents from which it is followed. */
  Set<Role> rolesFollowed() {
    if (field.equals("Id")) {
      return Set.of(Role.DOCUMENT_LINK);
    }
    if (is(VERSION, DOCUMENT_ID)) {
      return EnumSet.complementOf(EnumSet.of(Role.KEPT));
    }
    if (isContentOfParent() || linksDocument()) {
      return ERASED;
    }
    if (is(LINK, DOCUMENT_ID)) {
      return Set.of(Role.NAMED_WITH_RELATED, Role.TAKEN);
    }
    return namesOwnerOrEditor() ? Set.of() : Set.of(Role.NAMED_WITH_RELATED);
  }

  /**
   * A document's own Id, which stands in for a lookup: the document may arrive after the link that
   * ties it to an erasure.
   */
  static Optional<ErasureLink> toItself(String object) {
    return Optional.of(new ErasureLink(object, "Id", List.of()))
        .filter(any -> object.equals(DOCUMENT) || object.equals(NOTE));
  }

  /**
   * Every document is linked to the user who owns it, so a link to a user says nothing of whom it
   * is about.
   */
  static boolean isUser(String id) {
    return id.startsWith(USER_PREFIX);
  }

  /** What a row that points to the parent becomes. Empty if it is left alone. */
  Optional<Role> roleOfRow(ErasureEntry parent) {
    Role role = linksDocument() || !parent.isErased() ? Role.DOCUMENT_LINK : Role.TAKEN;
    boolean isFollowed =
        rolesFollowed().contains(parent.role()) && !(linksDocument() && isUser(parent.id()));
    return isFollowed ? Optional.of(role) : Optional.empty();
  }

  /**
   * Whether the row is of the same object as a named record, and so is another person or case,
   * which is never taken. The Ids show that, even after the object was renamed. A person account
   * counts as both an Account and a Contact.
   *
   * @param named the Ids of the erasure's named records
   */
  boolean isPeer(String rowId, boolean isPersonAccount, Collection<String> named) {
    if (isContentOfParent() || field.equals("Id")) {
      return false;
    }
    return named.stream()
        .anyMatch(
            id ->
                haveSamePrefix(id, rowId)
                    || (isPersonAccount && (id.startsWith("001") || id.startsWith("003"))));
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
        || takesManyObjects(parents)
        || parents.stream().anyMatch(parent::equalsIgnoreCase);
  }
}
