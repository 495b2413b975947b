package io.sfmirror.privacy;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.describe.Describes;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.objects.FieldSelection;
import io.sfmirror.privacy.Origin.Link;
import io.sfmirror.privacy.Origin.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the fields whose values a field shows directly: by a formula, as a part or a whole, in a
 * person account, or as Salesforce's standard fields do.
 */
final class Origins {
  static final String IS_PERSON_ACCOUNT = "IsPersonAccount";

  private static final List<String> NAME_PARTS =
      List.of("FirstName", "MiddleName", "LastName", "Salutation", "Suffix");
  private static final List<String> WITH_NAME_PARTS =
      List.of("Account", "Contact", "Lead", "User", "Individual");
  // A person account has these under the same name in both objects, and a company has them too.
  private static final List<String> SHARED_WITH_COMPANIES =
      List.of("Name", "Phone", "Fax", "Description");
  private static final Pattern PERSON_FIELD =
      Pattern.compile("Person([A-Z][A-Za-z]*)|(\\w+__)p([cs])");
  private static final Pattern CODE_OR_NAME =
      Pattern.compile("(\\w*?(?:State|Country))(Code)?(__s)?");
  private static final Pattern COORDINATE = Pattern.compile("(\\w*?)(?:Latitude|Longitude)(__s)?");

  private final Describes describes;

  Origins(Describes describes) {
    this.describes = describes;
  }

  List<Origin> of(FieldRef field) {
    FieldDescription description = field.description();
    if (description != null && FieldSelection.followsChanges(description)) {
      return List.of();
    }
    if (description != null && description.formula() != null) {
      return Stream.concat(
              new FormulaOrigins(describes, field).in(description.formula()).stream(),
              inPersonAccounts(field))
          .toList();
    }
    return Stream.of(
            partsAndWholes(field),
            inAddress(field),
            inPersonAccounts(field),
            shownFromParents(field),
            KnownCopies.originsOf(field, this))
        .flatMap(origins -> origins)
        .toList();
  }

  /**
   * A standard field is never a formula, so its object need not be described to find its origins.
   * Account and Contact are, as only their describes show whether the org has person accounts.
   */
  FieldRef standardField(String object, String name, String type) {
    boolean needsDescribe = object.equals("Account") || object.equals("Contact");
    return FieldRef.named(object, needsDescribe ? describes.find(object) : null, name, type);
  }

  /**
   * Old describes do not say that FirstName is a part of Name. The parts of an address are matched
   * by the rules themselves.
   */
  private static Stream<Origin> partsAndWholes(FieldRef field) {
    Set<String> parts = new TreeSet<>();
    Set<String> wholes = new TreeSet<>();
    ObjectDescription describe = field.describe();
    FieldDescription description = field.description();
    if (describe != null && description != null) {
      describe.fields().stream()
          .filter(part -> field.name().equals(part.compound()))
          .forEach(part -> parts.add(part.name()));
      if (description.compound() != null && describe.addressOrLocationOf(description) == null) {
        wholes.add(description.compound());
      }
    }
    boolean isCompanyOnly = field.isOf("Account") && !mayHavePersonAccounts(describe);
    if (WITH_NAME_PARTS.contains(field.object()) && !isCompanyOnly) {
      parts.addAll(field.name().equalsIgnoreCase("Name") ? NAME_PARTS : List.of());
      wholes.addAll(NAME_PARTS.contains(field.name()) ? List.of("Name") : List.of());
    }
    parts.remove(field.name());
    wholes.remove(field.name());
    // A company's Name has no parts.
    Rows rowsWithParts =
        field.isOf("Account") && field.name().equalsIgnoreCase("Name")
            ? Rows.OF_PERSON_ACCOUNTS
            : Rows.SAME;
    List<Origin> origins = new ArrayList<>();
    for (String part : parts) {
      origins.add(
          new Origin(field.sibling(part, "string"), Link.FROM_PART, rowsWithParts, "is made from"));
    }
    for (String whole : wholes) {
      origins.add(
          new Origin(field.sibling(whole, "string"), Link.FROM_WHOLE, Rows.SAME, "is a part of"));
    }
    return origins.stream();
  }

  /** A state or country has a name and a code, and coordinates give the street away. */
  private static Stream<Origin> inAddress(FieldRef field) {
    Matcher region = CODE_OR_NAME.matcher(field.name());
    Matcher coordinate = COORDINATE.matcher(field.name());
    String other =
        region.matches()
            ? region.group(1)
                + (region.group(2) == null ? "Code" : "")
                + requireNonNullElse(region.group(3), "")
            : coordinate.matches()
                ? coordinate.group(1) + "Street" + requireNonNullElse(coordinate.group(2), "")
                : null;
    return Stream.ofNullable(other)
        .map(name -> field.sibling(name, ""))
        .filter(origin -> origin.description() != null || origin.describe() == null)
        .map(origin -> new Origin(origin, Link.MIXED, Rows.SAME, "follows from"));
  }

  /** The user may be unable to see IsPersonAccount, so any other of their fields counts too. */
  private static boolean mayHavePersonAccounts(@Nullable ObjectDescription describe) {
    return describe != null
        && describe.fields().stream()
            .anyMatch(
                field ->
                    field.is(IS_PERSON_ACCOUNT)
                        || (describe.name().equals("Account")
                            && (field.is("LastName")
                                || PERSON_FIELD.matcher(field.name()).matches())));
  }

  /**
   * Account shows a person's Contact fields as PersonEmail or Level__pc, and Contact has a row for
   * each person account.
   */
  private Stream<Origin> inPersonAccounts(FieldRef field) {
    String name = field.name();
    boolean isShared = SHARED_WITH_COMPANIES.stream().anyMatch(name::equalsIgnoreCase);
    if (field.isOf("Account")) {
      Matcher person = PERSON_FIELD.matcher(name);
      String inContact =
          person.matches()
              ? (person.group(1) != null ? person.group(1) : person.group(2) + person.group(3))
              : name;
      if (name.equals("PersonContactId")
          || !(person.matches()
              || NAME_PARTS.contains(name)
              || (isShared && mayHavePersonAccounts(field.describe())))) {
        return Stream.of();
      }
      return Stream.of(
          new Origin(
              FieldRef.named("Contact", describes.find("Contact"), inContact, field.type()),
              Link.COPY,
              isShared ? Rows.OF_PERSON_ACCOUNTS : Rows.OTHER,
              "is a person account's"));
    }
    if (field.isOf("Contact")
        && !name.equals(IS_PERSON_ACCOUNT)
        // Contact's only sign of person accounts is IsPersonAccount, which may be hidden.
        && (mayHavePersonAccounts(field.describe())
            || mayHavePersonAccounts(describes.find("Account")))) {
      String inAccount =
          isShared || NAME_PARTS.contains(name)
              ? name
              : name.contains("__") ? name.replaceFirst("__([cs])$", "__p$1") : "Person" + name;
      return Stream.of(
          new Origin(
              FieldRef.named("Account", describes.find("Account"), inAccount, field.type()),
              Link.COPY,
              Rows.OF_PERSON_ACCOUNTS,
              "is a person account's"));
    }
    return Stream.of();
  }

  /**
   * A standard field that is named after a lookup shows that parent's field, as Case.ContactEmail
   * does.
   */
  private Stream<Origin> shownFromParents(FieldRef field) {
    ObjectDescription describe = field.describe();
    if (describe == null || field.name().contains("__") || field.kind() == ValueKind.ID) {
      return Stream.of();
    }
    return describe.fields().stream()
        .flatMap(lookup -> Stream.ofNullable(lookup.lookup()))
        .filter(
            lookup ->
                !ErasureLink.takesManyObjects(lookup.parents())
                    && field.name().startsWith(lookup.relationship()))
        .flatMap(
            lookup -> {
              String rest = field.name().substring(lookup.relationship().length());
              return rest.matches("[A-Z]\\w+")
                  ? lookup.parents().stream()
                      .map(parent -> standardField(parent, rest, field.type()))
                  : Stream.of();
            })
        .map(origin -> new Origin(origin, Link.COPY, Rows.OTHER, "shows"));
  }
}
