package io.sfmirror.history;

import static java.util.Objects.requireNonNullElse;

import io.sfmirror.checkpoint.Checkpoint;
import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.load.ColumnJson;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.history.StoredVersions.Version;
import io.sfmirror.objects.Cells;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells a version's values that are what Salesforce had from those that are not: the protected
 * ones, and those of a field that was not being read. Written back, these would destroy the real
 * ones.
 *
 * @param protectedCells by the stored state of the columns, and by the config's rules
 */
record KnownValues(
    VersionsTable table, Checkpoint checkpoint, Coverage coverage, List<Cells> protectedCells) {
  // What a user without View Encrypted Data gets, such as ****1234 or XXX-XX-1234.
  private static final Pattern MASK = Pattern.compile("[*X]");
  // sfmirror's hashes are in hex, and Fivetran's in base64.
  private static final Pattern HASH = Pattern.compile("[0-9a-f]{64}|[A-Za-z0-9+/]{43}=");

  /** The columns that {@link #of} needs for these fields. */
  List<Column> columnsFor(List<FieldDescription> fields) {
    Stream<String> conditions =
        protectedCells.stream()
            .flatMap(cells -> Stream.ofNullable(cells.condition()))
            .map(Cells.Condition::field);
    Stream<Column> ofFields =
        Stream.concat(fields.stream().map(FieldDescription::name), conditions)
            .flatMap(field -> table.columnsOf(field).stream());
    return Stream.concat(ofFields, Stream.of(table.layout().main().get(Column.EXACT))).toList();
  }

  /**
   * For each field, its value at the time in Salesforce's spelling: empty if it had none, and null
   * if that is not known.
   */
  List<@Nullable String> of(Version version, List<FieldDescription> fields, Instant time) {
    Map<String, String> exact =
        ColumnJson.map(version.texts().get(table.layout().main().get(Column.EXACT).name()));
    List<@Nullable String> values = new ArrayList<>();
    fields.forEach(
        field ->
            values.add(field.is(Column.ID) ? version.id() : valueOf(field, version, exact, time)));
    return values;
  }

  /**
   * The same, without the values that the next version has corrected. A value that it has only
   * cleared still counts, as Salesforce clears a lookup like that when its parent is deleted.
   */
  List<@Nullable String> of(
      Version version, @Nullable Version correction, List<FieldDescription> fields, Instant time) {
    List<@Nullable String> values = of(version, fields, time);
    for (int i = 0; correction != null && i < fields.size(); i++) {
      String column = table.column(fields.get(i)).name();
      String corrected = correction.texts().get(column);
      if (corrected != null && !corrected.equals(version.texts().get(column))) {
        values.set(i, null);
      }
    }
    return values;
  }

  private @Nullable String valueOf(
      FieldDescription field, Version version, Map<String, String> exact, Instant time) {
    String column = table.column(field).name();
    String text = exact.getOrDefault(column, version.texts().get(column));

    if (isProtected(field, version)
        || !coverage.knows(field.name(), checkpoint, time, version.end(), text == null)) {
      return null;
    }
    if (text == null) {
      // A value of a former type has moved to a column of its own. A checkbox is never null.
      boolean hadValue =
          field.kind() == ValueKind.BOOLEAN
              || table.columnsOf(field.name()).stream()
                  .anyMatch(any -> version.texts().containsKey(any.name()));
      return hadValue ? null : "";
    }
    // Old versions can have hashes: imported ones, or if a rule ended with the checkpoint lost.
    boolean isStandIn =
        (field.isEncrypted() && MASK.matcher(text).lookingAt())
            || (coverage.mayHaveUnreadFields(version.end()) && HASH.matcher(text).matches());
    return isStandIn ? null : StoredValues.inSalesforcesSpelling(field.kind(), text);
  }

  private boolean isProtected(FieldDescription field, Version version) {
    return protectedCells.stream()
        .anyMatch(cells -> field.is(cells.field()) && mayMeet(cells.condition(), version));
  }

  /** A version without the condition's value counts as meeting it. */
  private boolean mayMeet(Cells.@Nullable Condition condition, Version version) {
    Column column = condition == null ? null : table.findColumn(condition.field());
    String text = column == null ? null : version.texts().get(column.name());
    if (condition == null || column == null || text == null) {
      return true;
    }
    return condition
        .value()
        .matches(
            requireNonNullElse(
                StoredValues.inSalesforcesSpelling(column.type().kind(), text), text));
  }
}
