package io.sfmirror.describe;

import io.sfmirror.rows.Ids;
import io.sfmirror.secret.HashKey;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One field of a describe.
 *
 * @param type Salesforce's name for the type, such as {@code currency}
 * @param length the declared length in characters, or 0
 * @param compound the field that this one is a part of
 * @param blanksAreZero whether its formula takes an empty number for 0
 * @param writable whether this user may set it, on insert or on update
 * @param lookup null unless it holds the Id of a parent that formulas can reach
 * @param hashed whether a privacy rule turns its values into hashes. Never so in a describe.
 */
public record FieldDescription(
    String name,
    String label,
    String type,
    int length,
    boolean filterable,
    boolean calculated,
    @Nullable String formula,
    @Nullable String compound,
    boolean blanksAreZero,
    boolean writable,
    boolean autoNumber,
    @Nullable Lookup lookup,
    Notes notes,
    boolean hashed) {
  public static final String BLOB_TYPE = "base64";

  private static final Set<String> KNOWN_TYPES =
      Set.of(
          ("address anyType base64 boolean combobox complexvalue currency"
                  + " datacategorygroupreference date datetime double email encryptedstring id int"
                  + " json location long multipicklist percent phone picklist reference string"
                  + " textarea time url")
              .split(" "));

  /**
   * Where a lookup leads.
   *
   * @param relationship its name in a path: Account for AccountId, as in Account.Name
   * @param parents the objects whose Ids it can hold
   */
  public record Lookup(String relationship, List<String> parents) {}

  /**
   * What analysts want to know of a field. Replication does not depend on it.
   *
   * @param referenceTo the objects whose Ids it can hold, even if formulas cannot reach them
   */
  public record Notes(
      @Nullable String helpText, List<String> referenceTo, List<PicklistValue> picklist) {
    public static final Notes NONE = new Notes(null, List.of(), List.of());
  }

  public record PicklistValue(String value, String label, boolean active) {}

  public FieldDescription asHashed() {
    return new FieldDescription(
        name,
        label,
        type,
        length,
        filterable,
        calculated,
        formula,
        compound,
        blanksAreZero,
        writable,
        autoNumber,
        lookup,
        notes,
        true);
  }

  /** The kind of the values that are stored. */
  public ValueKind kind() {
    return hashed ? ValueKind.TEXT : kindOf(type, length);
  }

  /** How many characters a stored value has at most, or 0 if that is not declared. */
  public int storedLength() {
    return hashed ? HashKey.HASH_LENGTH : kind() == ValueKind.ID ? Ids.LENGTH : length;
  }

  /** The kind of the values that Salesforce sends for a field of this type and length. */
  public static ValueKind kindOf(String type, int length) {
    return switch (type) {
      // A lookup to an external object holds that system's key, of any length.
      case "id", "reference" -> length > Ids.LENGTH ? ValueKind.TEXT : ValueKind.ID;
      case "boolean" -> ValueKind.BOOLEAN;
      case "int", "long" -> ValueKind.INTEGER;
      case "double", "currency", "percent" -> ValueKind.DECIMAL;
      case "date" -> ValueKind.DATE;
      case "datetime" -> ValueKind.DATETIME;
      case "time" -> ValueKind.TIME;
      default -> ValueKind.TEXT;
    };
  }

  public boolean is(String other) {
    return name.equalsIgnoreCase(other);
  }

  /** A field of any other type is stored as the text that Salesforce sends. */
  public boolean hasKnownType() {
    return KNOWN_TYPES.contains(type);
  }

  /** Only the names of custom fields have two underscores, as in Tier__c. */
  public boolean isStandard() {
    return !name.contains("__");
  }

  public boolean isCompound() {
    return type.equals("address") || type.equals("location");
  }

  /** Salesforce sends masks in place of its values to a user without View Encrypted Data. */
  public boolean isEncrypted() {
    return type.equals("encryptedstring");
  }

  public boolean isBlob() {
    return type.equals(BLOB_TYPE);
  }

  /** Nested values, which Bulk API refuses. */
  public boolean isStructured() {
    return type.equals("json") || type.equals("complexvalue");
  }
}
