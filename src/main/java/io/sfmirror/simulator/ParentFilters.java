package io.sfmirror.simulator;

import java.util.List;
import java.util.Map;
import java.util.Set;

/** The filters without which Salesforce refuses to query some objects. */
final class ParentFilters {
  private static final int FIRST_WITH_PLAIN_LINKS = 59;

  /** One of the fields must be compared with one of the operators. */
  private record Rule(Set<String> fields, Set<String> operators, String message) {}

  private static final Set<String> EQUALS_OR_IN = Set.of("=", "IN");
  private static final Map<String, Rule> BY_OBJECT =
      Map.of(
          "ContentDocumentLink",
              new Rule(
                  Set.of("Id", "ContentDocumentId", "LinkedEntityId"),
                  EQUALS_OR_IN,
                  "ContentDocumentLink requires a filter by a single Id on ContentDocumentId or"
                      + " LinkedEntityId using the equals operator or multiple Id's using the IN"
                      + " operator."),
          "ContentFolderItem",
              new Rule(
                  Set.of("Id", "ParentContentFolderId"),
                  EQUALS_OR_IN,
                  "ContentFolderItem requires a filter by Id or ParentContentFolderId"),
          "ContentFolderMember",
              new Rule(
                  Set.of("Id", "ChildRecordId", "ParentContentFolderId"),
                  Set.of("="),
                  "ContentFolderMember requires a filter by a single Id, ChildRecordId or"
                      + " ParentContentFolderId"),
          "IdeaComment",
              new Rule(
                  Set.of("Id", "IdeaId"),
                  EQUALS_OR_IN,
                  "When querying the Idea Comment object, you must filter by Id, IdeaId or"
                      + " CommunityId"));

  private ParentFilters() {}

  static void require(Org org, int apiVersion, String object, List<Filter.Comparison> required) {
    Rule rule = BY_OBJECT.get(object);
    boolean isLifted =
        object.equals("ContentDocumentLink")
            && org.permits("PermissionsQueryAllFiles")
            && apiVersion >= FIRST_WITH_PLAIN_LINKS;
    if (rule != null
        && !isLifted
        && required.stream()
            .noneMatch(
                comparison ->
                    rule.fields.contains(comparison.field())
                        && rule.operators.contains(comparison.operator()))) {
      throw new Refusal("MALFORMED_QUERY", "Implementation restriction: " + rule.message);
    }
  }
}
