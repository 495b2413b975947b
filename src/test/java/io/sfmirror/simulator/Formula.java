package io.sfmirror.simulator;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.LocalDate;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Computes a text formula when a row is read. It knows enough of the language to show when values
 * change: text in single quotes, {@code TODAY()} and paths such as {@code Account.Owner:User.Name},
 * joined by {@code &}.
 */
record Formula(Org org, String text) {
  String valueFor(OrgObject object, Map<String, String> row) {
    return Stream.of(text.split("&"))
        .map(term -> term(object, row, term.strip()))
        .collect(joining());
  }

  private String term(OrgObject object, Map<String, String> row, String term) {
    if (term.startsWith("'")) {
      return term.substring(1, term.length() - 1);
    }
    return term.equalsIgnoreCase("TODAY()")
        ? LocalDate.ofInstant(org.now(), org.userZone()).toString()
        : path(object, row, term);
  }

  private String path(OrgObject object, Map<String, String> row, String path) {
    String[] steps = path.split("\\.", 2);
    if (steps.length == 1) {
      return object.valueOf(row, path);
    }
    String[] nameAndType = steps[0].split(":", 2);
    JsonNode lookup = object.lookup(nameAndType[0]);
    OrgObject parent =
        org.object(
            nameAndType.length == 2 ? nameAndType[1] : lookup.path("referenceTo").path(0).asText());
    // Formulas ignore sharing.
    Map<String, String> parentRow =
        parent.storedRow(row.getOrDefault(lookup.path("name").asText(), ""));
    return parentRow == null || OrgObject.isDeleted(parentRow)
        ? ""
        : path(parent, parentRow, steps[1]);
  }
}
