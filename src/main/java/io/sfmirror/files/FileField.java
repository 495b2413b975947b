package io.sfmirror.files;

import static java.util.stream.Collectors.toSet;

import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.objects.AddedColumn;
import io.sfmirror.objects.ChangeFields;
import io.sfmirror.objects.ColumnNames;
import io.sfmirror.objects.Protection;
import io.sfmirror.objects.TableNeeds;
import io.sfmirror.objects.TableSpec;
import io.sfmirror.objects.Treatment;
import java.math.BigDecimal;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A base64 field whose contents are stored as files, and the other fields that tell about them.
 *
 * @param sizes the fields with the number of bytes; the first that has a value counts
 * @param checksum the field with the MD5
 * @param location the field that says whether Salesforce holds the contents, or only a link to them
 * @param stamp the field that tells when the row last changed
 */
public record FileField(
    FieldDescription field,
    List<FieldDescription> sizes,
    @Nullable FieldDescription checksum,
    @Nullable FieldDescription location,
    @Nullable FieldDescription stamp) {
  private static final String STORED_IN_SALESFORCE = "S";
  // A Knowledge article's file field X is X__Body__s, X__Length__s and others.
  private static final String KNOWLEDGE_BODY = "__Body__s";
  private static final String SHA256_SUFFIX = "_sha256";
  private static final int LONGEST_PATH = 255;
  private static final int SHA256_LENGTH = 64;

  /**
   * The contents of a base64 field, as its row describes them.
   *
   * @param revision changes whenever the contents may have: the checksum, or else the row's stamp
   *     and the size
   * @param bytes null if Salesforce does not say. It may be wrong if there is a checksum.
   * @param md5 null if Salesforce does not say
   */
  public record Body(String revision, @Nullable Long bytes, @Nullable String md5) {}

  /** A size, checksum or location field that a privacy rule protects is treated as missing. */
  static FileField of(
      FieldDescription field,
      ObjectDescription object,
      ChangeFields changeFields,
      Protection protection) {
    Function<String, Optional<FieldDescription>> usable =
        name ->
            Optional.ofNullable(object.field(name))
                .filter(found -> protection.of(found.name()) == Treatment.NONE);
    boolean isContent = field.is("VersionData") || field.is("Content");
    Stream<String> sizes =
        isContent
            ? Stream.of("ContentSizeLong", "ContentSize", "ContentLength")
            : Stream.of(
                field.name().endsWith(KNOWLEDGE_BODY)
                    ? field.name().replace(KNOWLEDGE_BODY, "__Length__s")
                    : field.name() + "Length");
    return new FileField(
        field,
        sizes.flatMap(name -> usable.apply(name).stream()).toList(),
        field.is("VersionData") ? usable.apply("Checksum").orElse(null) : null,
        isContent ? usable.apply("ContentLocation").orElse(null) : null,
        changeFields.changeTime());
  }

  /** Those of a table, by what {@link #addTo} has left in its spec. */
  static List<FileField> allOf(TableSpec table) {
    return table.details(FileField.class);
  }

  static boolean anyIn(TableSpec table) {
    return !allOf(table).isEmpty();
  }

  static Set<String> namesIn(TableSpec table) {
    return allOf(table).stream().map(FileField::name).collect(toSet());
  }

  /** Asks for its two columns, and for the fields that tell about the file. */
  void addTo(TableNeeds needs) {
    needs.addColumn(new AddedColumn(field, "", LONGEST_PATH, field.label()));
    needs.addColumn(new AddedColumn(field, SHA256_SUFFIX, SHA256_LENGTH, "SHA-256 of the file"));
    facts().forEach(needs::addField);
    needs.addDetail(this);
  }

  /** The name of the column beside that of a field's path. */
  static String sha256Column(String field, ColumnNames columns) {
    return columns.names().withSuffix(columns.of(field), SHA256_SUFFIX);
  }

  public String name() {
    return field.name();
  }

  /**
   * The size, checksum, location and stamp fields, which {@link #bodyOf} reads. They are always
   * replicated.
   */
  public List<FieldDescription> facts() {
    return Stream.concat(
            sizes.stream(), Stream.of(checksum, location, stamp).flatMap(Stream::ofNullable))
        .toList();
  }

  /**
   * What a row says of its file, given its values by field name. Empty for a link, and for an
   * article without a file.
   */
  public Optional<Body> bodyOf(Map<String, String> row) {
    Function<@Nullable FieldDescription, Optional<String>> value =
        fact -> Optional.ofNullable(fact).map(known -> row.get(known.name()));
    Optional<String> md5 = value.apply(checksum);
    Optional<Long> size =
        sizes.stream()
            .flatMap(fact -> value.apply(fact).stream())
            .findFirst()
            .map(text -> new BigDecimal(text).longValue());
    boolean isElsewhere =
        value.apply(location).filter(place -> !place.equals(STORED_IN_SALESFORCE)).isPresent();
    // An article's file is optional, and then has no size.
    boolean isUnset = name().endsWith(KNOWLEDGE_BODY) && !sizes.isEmpty() && size.isEmpty();
    if (isElsewhere || isUnset || (size.equals(Optional.of(0L)) && md5.isEmpty())) {
      return Optional.empty();
    }
    // ContentSize cannot hold 2 GB, and what it shows for such a file is not documented.
    Long bytes = size.filter(known -> known > 0 && known != Integer.MAX_VALUE).orElse(null);
    String revision = md5.orElseGet(() -> value.apply(stamp).orElse("") + " " + bytes);
    return Optional.of(new Body(revision, bytes, md5.orElse(null)));
  }
}
