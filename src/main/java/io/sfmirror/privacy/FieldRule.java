package io.sfmirror.privacy;

import io.sfmirror.config.NamePattern;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** One entry of a privacy list: {@code Object.Field} with patterns, or {@code type:NAME}. */
public record FieldRule(String text, NamePattern object, NamePattern field, NamePattern type) {
  private static final Pattern BY_NAME = Pattern.compile("([\\w*?]+)\\.([\\w*?]+)");
  private static final Pattern BY_TYPE = Pattern.compile("(?i)type\\s*:\\s*(\\w+)");
  private static final Pattern STANDARD_PART =
      Pattern.compile(
          "([A-Za-z]*?)(Street|City|PostalCode|(State|Country)(Code)?|Latitude|Longitude|GeocodeAccuracy)");
  private static final Pattern CUSTOM_PART = Pattern.compile("(.+)__\\w+__s");
  private static final NamePattern ANY = new NamePattern("*");

  public static FieldRule parse(String text) {
    Matcher byType = BY_TYPE.matcher(text);
    if (byType.matches()) {
      return new FieldRule(text, ANY, ANY, new NamePattern(byType.group(1)));
    }
    Matcher byName = BY_NAME.matcher(text);
    if (byName.matches()) {
      return new FieldRule(
          text, new NamePattern(byName.group(1)), new NamePattern(byName.group(2)), ANY);
    }
    throw new IllegalArgumentException(
        "'"
            + text
            + "' is not a privacy rule; write Contact.Birthdate, \"*.SSN*\" or \"type:email\"");
  }

  boolean isForType() {
    return !type.isWildcard();
  }

  /** Without a describe, the parts of an address or a location are known by their names. */
  boolean matchesUndescribed(String objectName, String fieldName, String typeName) {
    Matcher standard = STANDARD_PART.matcher(fieldName);
    Matcher custom = CUSTOM_PART.matcher(fieldName);
    return matches(objectName, fieldName, typeName)
        || (standard.matches() && matches(objectName, standard.group(1) + "Address", "address"))
        || (custom.matches()
            && Stream.of("address", "location")
                .anyMatch(whole -> matches(objectName, custom.group(1) + "__c", whole)));
  }

  private boolean matches(String objectName, String fieldName, String typeName) {
    return field.matches(fieldName) && type.matches(typeName) && object.matches(objectName);
  }

  /** A rule for an address or a location also covers its parts. */
  public boolean matches(ObjectDescription describe, FieldDescription candidate) {
    FieldDescription whole = describe.addressOrLocationOf(candidate);
    return matches(describe.name(), candidate.name(), candidate.type())
        || (whole != null && matches(describe.name(), whole.name(), whole.type()));
  }

  @Override
  public String toString() {
    return text;
  }
}
