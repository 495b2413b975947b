package io.sfmirror.privacy;

import static java.util.Objects.requireNonNull;

import io.sfmirror.describe.Describes;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.FormulaText;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.privacy.Origin.Link;
import io.sfmirror.privacy.Origin.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Resolves the names in one formula field to the fields that it reads, the lookups on the way
 * included.
 */
record FormulaOrigins(Describes describes, FieldRef formula) {
  private static final Pattern COMMENTS_AND_BRACKETS = Pattern.compile("(?s)/\\*.*?\\*/|[\\s()]");
  private static final List<String> LOOKUPS_TO_USERS =
      List.of("Owner", "CreatedBy", "LastModifiedBy", "Manager");

  List<Origin> in(String text) {
    List<String> paths = new FormulaText(text).paths();
    boolean isCopy =
        paths.size() == 1
            && COMMENTS_AND_BRACKETS.matcher(text).replaceAll("").equals(paths.get(0));
    List<Origin> origins = new ArrayList<>();
    for (String path : paths) {
      List<String> steps = List.of(path.split("\\."));
      if (path.startsWith("$")) {
        origins.addAll(global(steps));
      } else {
        follow(
            formula.object(),
            formula.describe(),
            steps,
            isCopy ? Link.COPY : Link.MIXED,
            Rows.SAME,
            origins);
      }
    }
    return origins;
  }

  /** Such as $User.Email, or $Setup.Keys__c.Secret__c, whose second name is the object. */
  private List<Origin> global(List<String> steps) {
    String object = steps.size() > 2 ? steps.get(1) : steps.get(0).substring(1);
    String name = steps.get(steps.size() - 1);
    ObjectDescription describe = object.equalsIgnoreCase("User") ? describes.find("User") : null;
    return List.of(
        origin(
            FieldRef.named(object, describe, name, typeSuggestedBy(name)), Link.MIXED, Rows.OTHER));
  }

  private void follow(
      String object,
      @Nullable ObjectDescription describe,
      List<String> steps,
      Link link,
      Rows rows,
      List<Origin> origins) {
    String first = steps.get(0);
    if (steps.size() == 1) {
      FieldRef field = FieldRef.named(object, describe, first, typeSuggestedBy(first));
      // Only a custom field can be a formula.
      origins.add(
          origin(
              field,
              field.description() == null && first.contains("__") ? Link.UNSEEN : link,
              rows));
      return;
    }
    List<String> rest = steps.subList(1, steps.size());
    // A step may name one of several parents, as in Owner:User.
    String[] relationshipAndParent = first.split(":", 2);
    FieldDescription lookup =
        describe == null ? null : lookupNamed(relationshipAndParent[0], describe);
    if (describe != null && lookup != null) {
      origins.add(origin(FieldRef.of(describe, lookup), Link.MIXED, rows));
    }
    List<String> parents =
        relationshipAndParent.length == 2
            ? List.of(relationshipAndParent[1].replace("Queue", "Group"))
            : lookup != null
                ? requireNonNull(lookup.lookup()).parents()
                : List.of(
                    LOOKUPS_TO_USERS.contains(first)
                        ? "User"
                        : first.replaceFirst("__p?r$", "__c"));
    if (lookup == null && first.contains("__")) {
      origins.add(
          origin(
              FieldRef.named(object, describe, first.replaceFirst("r$", "c"), "reference"),
              Link.UNSEEN,
              rows));
    }
    parents.forEach(
        parent -> follow(parent, describes.find(parent), rest, link, Rows.OTHER, origins));
  }

  private static @Nullable FieldDescription lookupNamed(
      String relationship, ObjectDescription describe) {
    return describe.fields().stream()
        .filter(
            field ->
                field.lookup() != null
                    && field.lookup().relationship().equalsIgnoreCase(relationship))
        .findFirst()
        .orElse(null);
  }

  private static Origin origin(FieldRef field, Link link, Rows rows) {
    return new Origin(field, link, rows, "is a formula that reads");
  }

  /** So that a rule for a type reaches a field that the user cannot see. */
  private static String typeSuggestedBy(String name) {
    return Stream.of("email", "phone")
        .filter(name.toLowerCase(Locale.ROOT)::contains)
        .findFirst()
        .orElse("");
  }
}
