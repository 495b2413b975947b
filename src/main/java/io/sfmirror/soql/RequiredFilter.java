package io.sfmirror.soql;

import static java.util.Objects.requireNonNull;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A filter on a parent's Id, without which Salesforce may refuse to query an object.
 *
 * @param lookup the field to filter on
 * @param parent the object that it leads to
 * @param takesLists false if a query may name only one Id
 */
public record RequiredFilter(String lookup, String parent, boolean takesLists) {
  private static final Map<String, RequiredFilter> BY_OBJECT =
      Map.of(
          "ContentDocumentLink", new RequiredFilter("ContentDocumentId", "ContentDocument", true),
          "ContentFolderItem", new RequiredFilter("ParentContentFolderId", "ContentFolder", true),
          "ContentFolderMember",
              new RequiredFilter("ParentContentFolderId", "ContentFolder", false),
          "IdeaComment", new RequiredFilter("IdeaId", "Idea", true));

  /** Empty for most objects, and if the user cannot see the lookup. */
  public static Optional<RequiredFilter> of(ObjectDescription object) {
    return Optional.ofNullable(BY_OBJECT.get(object.name()))
        .filter(filter -> object.field(filter.lookup) != null);
  }

  public FieldDescription lookupIn(ObjectDescription object) {
    return requireNonNull(object.field(lookup));
  }

  /**
   * The Ids of all parents, the recycle bin's included. Every object's Id is alike, so this needs
   * no describe of the parent.
   */
  public Query parentIds(FieldDescription id) {
    return Query.idsOf(new ObjectDescription(parent, parent, false, false, false, List.of(id)));
  }
}
