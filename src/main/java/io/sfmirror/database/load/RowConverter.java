package io.sfmirror.database.load;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.dialect.ColumnType;
import io.sfmirror.database.dialect.DialectProperties;
import io.sfmirror.database.sql.PlainValues;
import io.sfmirror.database.sql.Values;
import io.sfmirror.describe.FieldDescription;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.RawRows;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Makes Salesforce's rows fit their columns exactly: by widening a column, never by altering a
 * value.
 */
public final class RowConverter {
  private static final Set<String> NOT_FINITE =
      Set.of("NaN", "Infinity", "-Infinity", "INF", "-INF");
  private static final int EXCERPT = 60;

  /** A row that can in no way be stored. */
  public static final class Unstorable extends Exception {
    Unstorable(String reason) {
      super(reason, null, false, false);
    }

    Unstorable(FieldDescription field, String value) {
      this(
          field.name()
              + " is not a valid "
              + field.type()
              + ": "
              + ColumnJson.text(shortened(value, EXCERPT)));
    }
  }

  /**
   * For a reject's record: a value over the limit is cut to about half of it, between characters.
   */
  static String shortened(String value, int limit) {
    return value.length() > limit
        ? value.substring(0, value.offsetByCodePoints(0, limit / 2)) + "..."
        : value;
  }

  /** Hears that a field's column must be widened before the current row is loaded. */
  public interface Widener {
    void widen(int field, ColumnType type);
  }

  private final List<FieldDescription> fields;
  private final ValueKind[] kinds;
  private final ColumnType[] types;
  private final DialectProperties properties;
  private final ColumnType decimal;
  private final Widener widener;
  private final List<String> columnNames;
  private final Map<String, String> exact = new TreeMap<>();
  private final Set<String> rounded = new TreeSet<>();
  private final Set<String> stripped = new TreeSet<>();

  public RowConverter(
      List<FieldDescription> fields,
      Function<FieldDescription, Column> columns,
      DialectProperties properties,
      Widener widener) {
    this.fields = fields;
    this.kinds = fields.stream().map(FieldDescription::kind).toArray(ValueKind[]::new);
    this.types = fields.stream().map(columns).map(Column::type).toArray(ColumnType[]::new);
    this.columnNames = fields.stream().map(columns).map(Column::name).toList();
    this.properties = properties;
    this.decimal = properties.widest(ValueKind.DECIMAL);
    this.widener = widener;
  }

  /** Fills the start of {@code out}, and returns the row's {@code _exact} value. */
  public @Nullable String convertRow(@Nullable String[] raw, @Nullable String[] out)
      throws Unstorable {
    if (!exact.isEmpty()) {
      exact.clear();
    }
    out[0] = raw[0];
    for (int i = 1; i < kinds.length; i++) {
      String value = raw[i];
      // Salesforce stores no empty text, and Bulk writes null that way.
      out[i] = value == null || value.isEmpty() ? null : convertValue(i, value);
    }
    return exact.isEmpty() ? null : ColumnJson.text(exact);
  }

  /** The same for one of the raw rows. A value that can stay as it is, is not decoded. */
  @Nullable String convertRow(RawRows raw, int row, EncodedRow out) throws Unstorable {
    if (!exact.isEmpty()) {
      exact.clear();
    }
    for (int i = 1; i < kinds.length; i++) {
      int start = raw.start(row, i);
      int end = raw.simpleEnd(row, i);
      out.starts[i] = start;
      out.lengths[i] = end > start ? plainLength(i, out.bytes, start, end) : 0;
      if (out.lengths[i] == 0 && end != start) {
        out.values[i] = convertValue(raw, row, i);
      }
    }
    return exact.isEmpty() ? null : ColumnJson.text(exact);
  }

  private @Nullable String convertValue(RawRows raw, int row, int i) throws Unstorable {
    boolean isFlag = kinds[i] == ValueKind.BOOLEAN && !types[i].kind().isText();
    Boolean flag = isFlag ? raw.bool(row, i) : null;
    if (flag != null) {
      return flag ? Values.TRUE : Values.FALSE;
    }
    String value = raw.text(row, i);
    return value.isEmpty() ? null : convertValue(i, value);
  }

  /**
   * How much of a simple value {@link #convertValue(int, String)} would keep, or 0 if the value has
   * to go through that method.
   */
  private int plainLength(int i, byte[] bytes, int start, int end) {
    ColumnType type = types[i];
    if (type.kind().isText()) {
      int length = end - start;
      boolean fits = kinds[i].isText() && length <= type.size() && !type.pads(length);
      return fits ? length : 0;
    }
    return switch (kinds[i]) {
      case INTEGER, DECIMAL -> PlainValues.ofNumber(bytes, start, end, type);
      case DATE -> PlainValues.ofDate(bytes, start, end);
      case DATETIME -> PlainValues.ofDatetime(bytes, start, end);
      default -> 0;
    };
  }

  private @Nullable String convertValue(int i, String value) throws Unstorable {
    ValueKind kind = kinds[i];
    if (types[i].kind().isText()) {
      return text(i, kind.isText() ? value : spelledAlike(kind, value));
    }
    if (kind.isNumber()) {
      String plain = Values.plainNumber(value, types[i]);
      return plain != null ? plain : number(i, value);
    }
    String converted =
        kind == ValueKind.BOOLEAN ? Values.bool(value) : Values.temporal(kind, value);
    if (converted == null) {
      throw new Unstorable(fields.get(i), value);
    }
    return converted;
  }

  /**
   * For a text column under a field of another type: one spelling, whichever API sent the value.
   */
  private String spelledAlike(ValueKind kind, String value) {
    if (kind.isNumber()) {
      BigDecimal number = Values.number(value);
      return number != null && Values.fits(number, decimal) ? number.toPlainString() : value;
    }
    return kind == ValueKind.DATETIME ? value.replace("+0000", "Z") : value;
  }

  private @Nullable String text(int i, String value) {
    String text = Values.text(value);
    if (text.length() != value.length()) {
      stripped.add(fields.get(i).name());
    }
    ColumnType type = types[i];
    boolean fits = text.length() <= type.size() || properties.lengthOf(text) <= type.size();
    if (!fits || type.pads(text.length()) || (type.kind() == ValueKind.ID && !isAscii(text))) {
      widen(i, properties.widerText(text.length()));
    }
    return text.isEmpty() ? null : text;
  }

  private static boolean isAscii(String text) {
    for (int i = 0; i < text.length(); i++) {
      if (text.charAt(i) >= 128) {
        return false;
      }
    }
    return true;
  }

  private @Nullable String number(int i, String value) throws Unstorable {
    BigDecimal number = Values.number(value);
    if (number == null && !NOT_FINITE.contains(value)) {
      throw new Unstorable(fields.get(i), value);
    }
    if (number != null
        && !Values.fits(number, types[i])
        && (types[i].size() < decimal.size() || types[i].scale() < decimal.scale())) {
      widen(i, decimal);
    }
    if (number != null && Values.fits(number, decimal)) {
      return number.toPlainString();
    }
    rounded.add(fields.get(i).name());
    exact.put(columnNames.get(i), value);
    if (number == null || (long) number.precision() - number.scale() > decimal.size()) {
      return null;
    }
    // Rounding 1E-999999999 the long way would take minutes.
    boolean tiny = (long) number.scale() - number.precision() > decimal.scale();
    BigDecimal nearest =
        tiny
            ? BigDecimal.ZERO
            : number.setScale(decimal.scale(), RoundingMode.HALF_UP).stripTrailingZeros();
    return Values.fits(nearest, decimal) ? nearest.toPlainString() : null;
  }

  private void widen(int i, ColumnType type) {
    types[i] = type;
    widener.widen(i, type);
  }

  List<String> warnings() {
    List<String> warnings = new ArrayList<>();
    if (!rounded.isEmpty()) {
      warnings.add(
          "The database cannot hold some numbers of "
              + String.join(", ", rounded)
              + " exactly. The column has the nearest value, or null, and _exact has the exact"
              + " text.");
    }
    if (!stripped.isEmpty()) {
      warnings.add(
          "Control characters were dropped from "
              + String.join(", ", stripped)
              + ", as Salesforce drops them over SOAP.");
    }
    return warnings;
  }
}
