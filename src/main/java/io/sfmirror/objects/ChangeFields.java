package io.sfmirror.objects;

import io.sfmirror.config.ObjectSettings;
import io.sfmirror.config.Strategy;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ObjectDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.failure.Failure;
import io.sfmirror.text.Suggestions;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The fields by which an object's changes are followed. A stamp is a datetime field that Salesforce
 * sets, such as SystemModstamp.
 *
 * @param watermark the field whose maximum is read from the table; null if the object is read whole
 * @param filter the field that a window is taken on; null along with the watermark
 * @param editStamp the stamp that moves with every edit
 */
public record ChangeFields(
    @Nullable FieldDescription watermark,
    @Nullable FieldDescription filter,
    @Nullable FieldDescription editStamp) {
  private static final String SYSTEM_MODSTAMP = "SystemModstamp";
  private static final String LAST_MODIFIED = "LastModifiedDate";
  private static final List<String> STAMPS =
      List.of(SYSTEM_MODSTAMP, LAST_MODIFIED, "CreatedDate", "LoginTime");

  static ChangeFields of(ObjectDescription object, ObjectSettings settings) {
    List<FieldDescription> stamps = datetimesAmong(STAMPS, object).toList();
    FieldDescription editStamp = editStampOf(object);
    if (settings.watermarkField() != null) {
      FieldDescription named = named(object, settings.watermarkField(), settings);
      return new ChangeFields(named, named, editStamp);
    }
    // SystemModstamp is never earlier than LastModifiedDate, is indexed, and misses less.
    FieldDescription filter =
        stamps.stream().filter(FieldDescription::filterable).findFirst().orElse(null);
    if (filter == null
        || (editStamp == null ? isReadWholeForEdits(object, settings) : !editStamp.filterable())) {
      return new ChangeFields(null, null, editStamp);
    }
    // The maximum is taken of LastModifiedDate, the earlier of the two, so it errs towards reading
    // more. A row edited at 09:00 and touched by a roll-up at 11:00 gives 09:00, not 11:00.
    return new ChangeFields(
        stamps.stream().filter(field -> field.is(LAST_MODIFIED)).findFirst().orElse(filter),
        filter,
        editStamp);
  }

  public static @Nullable FieldDescription editStampOf(ObjectDescription object) {
    return datetimesAmong(List.of(SYSTEM_MODSTAMP, LAST_MODIFIED), object).findFirst().orElse(null);
  }

  private static Stream<FieldDescription> datetimesAmong(
      List<String> names, ObjectDescription object) {
    return names.stream()
        .flatMap(name -> Stream.ofNullable(object.field(name)))
        .filter(field -> field.kind() == ValueKind.DATETIME);
  }

  /**
   * A window on CreatedDate would miss the edits. But a whole read would bring rows that startDate
   * or another strategy leaves out, so with those the edits wait for the formula refresh.
   */
  private static boolean isReadWholeForEdits(ObjectDescription object, ObjectSettings settings) {
    return KnownObjects.isEditedBySalesforce(object.name())
        || ((object.updateable() || KnownObjects.isEditedWithoutStamp(object.name()))
            && settings.watermark() == Strategy.TARGET_MAX
            && settings.startDate() == null);
  }

  private static FieldDescription named(
      ObjectDescription object, String name, ObjectSettings settings) {
    FieldDescription field = object.field(name);
    if (field == null) {
      throw Failure.usage(
          "%s has no field %s to be its watermarkField.%s"
              .formatted(object.name(), name, Suggestions.didYouMean(name, object.fieldNames())),
          "Check the name and the user's field-level security.");
    }
    if (!field.filterable() || (field.kind() != ValueKind.DATETIME && !field.kind().isNumber())) {
      throw Failure.usage(
          "%s.%s (%s) cannot be a watermarkField."
              .formatted(object.name(), field.name(), field.type()),
          "Name a filterable datetime or number field.");
    }
    if (field.kind().isNumber()
        && (settings.watermark().startsFromClock() || settings.startDate() != null)) {
      throw Failure.usage(
          "%s.%s is a counter, so it has no time for last-run, window or startDate."
              .formatted(object.name(), field.name()),
          "Use target-max or stored alone.");
    }
    return field;
  }

  static boolean isStamp(FieldDescription field) {
    return STAMPS.stream().anyMatch(field::is);
  }

  ChangeFields withoutWindow() {
    return new ChangeFields(null, null, editStamp);
  }

  public boolean isCounter() {
    return filter != null && filter.kind().isNumber();
  }

  /**
   * Whether Salesforce's clock sets the field. Only then can no row arrive later with a value from
   * before the settled time.
   */
  public boolean isSystemStamp() {
    return filter != null && isStamp(filter);
  }

  /** The field that tells when a row last changed, if any does. */
  public @Nullable FieldDescription changeTime() {
    return editStamp != null ? editStamp : isSystemStamp() ? filter : null;
  }

  /** The fields that get an index, as their highest values are asked for in every run. */
  public List<FieldDescription> indexed() {
    return Stream.of(watermark, filter).flatMap(Stream::ofNullable).distinct().toList();
  }

  public List<FieldDescription> all() {
    return Stream.of(watermark, filter, editStamp).flatMap(Stream::ofNullable).distinct().toList();
  }
}
