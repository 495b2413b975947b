package io.sfmirror.objects;

import io.sfmirror.config.ObjectSettings;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.failure.Failure;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Which of an object's fields its settings and the privacy rules let through. */
public record FieldSelection(
    ObjectDescription describe, ObjectSettings settings, Protection protection) {
  // PostgreSQL refuses a row whose entry in an index is too long, which would stop the sync.
  private static final int LONGEST_INDEXED_TEXT = 255;
  // MySQL allows 64 indexes on a table, and the key and the stamps take three.
  private static final int MOST_INDEXES = 60;

  /** The base64 fields that are let through. They are stored only with the key {@code blobs}. */
  public List<FieldDescription> blobs() {
    return describe.fields().stream()
        .filter(
            field ->
                field.isBlob() && isListed(field) && protection.of(field.name()) == Treatment.NONE)
        .toList();
  }

  /**
   * The fields whose values are read by queries, the Id first. Those that are {@code needed} come
   * along even if the lists leave them out.
   */
  List<FieldDescription> wanted(
      FieldDescription id, ChangeFields changeFields, List<FieldDescription> needed) {
    List<FieldDescription> fields = new ArrayList<>();
    for (FieldDescription field : describe.fields()) {
      Treatment treatment = protection.of(field.name());
      if (followsChanges(field) || changeFields.all().contains(field)) {
        requireUnprotected(field, treatment);
        fields.add(field.equals(id) ? 0 : fields.size(), field);
      } else if (!field.isCompound()
          && !field.isBlob()
          && treatment != Treatment.EXCLUDE
          && (isListed(field) || needed.contains(field))) {
        fields.add(treatment == Treatment.HASH ? field.asHashed() : field);
      }
    }
    return fields;
  }

  /** Whether it is the Id, a stamp or IsDeleted, which are always replicated. */
  public static boolean followsChanges(FieldDescription field) {
    return field.is("Id") || field.is(TableSpec.IS_DELETED) || ChangeFields.isStamp(field);
  }

  public boolean isKeptOut(FieldDescription field) {
    return protection.of(field.name()) == Treatment.EXCLUDE;
  }

  /** The fields that tell in which rows the listed ones are protected. */
  Stream<FieldDescription> conditions() {
    return protection
        .conditionsOf(
            describe.fields().stream()
                .filter(field -> isListed(field) && !isKeptOut(field))
                .toList())
        .stream()
        .flatMap(name -> Stream.ofNullable(describe.field(name)));
  }

  private void requireUnprotected(FieldDescription field, Treatment treatment) {
    if (treatment != Treatment.NONE) {
      throw Failure.usage(
          "A privacy rule would hit %s.%s, which is needed to follow changes."
              .formatted(describe.name(), field.name()),
          "Narrow the rule, or list the object in excludeObjects. If the field only derives from a"
              + " protected one, privacy.allow exempts it.");
    }
  }

  /** By the keys 'fields' and 'excludeFields'. An address or a location stands for its parts. */
  public boolean isListed(FieldDescription field) {
    return isListed(namesOf(field));
  }

  boolean isListed(List<String> names) {
    return (settings.fields().isEmpty() || hasAny(settings.fields(), names))
        && !hasAny(settings.excludeFields(), names);
  }

  /** Whether the list has the field, or the address or location that it is a part of. */
  boolean isAmong(List<String> list, FieldDescription field) {
    return hasAny(list, namesOf(field));
  }

  private List<String> namesOf(FieldDescription field) {
    FieldDescription whole = describe.addressOrLocationOf(field);
    return whole == null ? List.of(field.name()) : List.of(field.name(), whole.name());
  }

  private static boolean hasAny(List<String> list, List<String> names) {
    return list.stream().anyMatch(entry -> names.stream().anyMatch(entry::equalsIgnoreCase));
  }

  /** Those of the replicated fields that the key {@code indexes} asks for. The Id has its index. */
  Stream<FieldDescription> askedToIndex(List<FieldDescription> replicated) {
    return settings.indexes().isEmpty()
        ? Stream.empty()
        : replicated.stream()
            .skip(1)
            .filter(
                field ->
                    (settings.indexesLookups() && field.type().equals("reference"))
                        || isAmong(settings.indexes(), field));
  }

  /** Those of them that every database can index. */
  List<FieldDescription> indexed(List<FieldDescription> replicated) {
    return askedToIndex(replicated)
        .filter(
            field ->
                !field.kind().isText()
                    || (field.storedLength() > 0 && field.storedLength() <= LONGEST_INDEXED_TEXT))
        .limit(MOST_INDEXES)
        .toList();
  }

  /** Empty if every index that was asked for can be had. */
  Optional<String> indexWarning(List<FieldDescription> replicated) {
    List<FieldDescription> indexed = indexed(replicated);
    List<String> others =
        askedToIndex(replicated)
            .filter(field -> !indexed.contains(field))
            .map(FieldDescription::name)
            .toList();
    return others.isEmpty()
        ? Optional.empty()
        : Optional.of(
            "%s gets no index on %s. 'indexes' takes up to %s fields, and text of up to %s characters; create any other index yourself."
                .formatted(
                    describe.name(),
                    String.join(", ", others),
                    MOST_INDEXES,
                    LONGEST_INDEXED_TEXT));
  }
}
