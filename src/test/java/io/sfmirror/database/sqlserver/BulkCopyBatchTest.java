package io.sfmirror.database.sqlserver;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.database.dialect.Column;
import io.sfmirror.database.schema.Part;
import java.math.BigDecimal;
import java.sql.JDBCType;
import java.util.List;
import java.util.TimeZone;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What the driver is handed for each type of column. */
class BulkCopyBatchTest {
  private static BulkCopyBatch batchOf(
      String type, int length, int precision, int scale, String value) {
    Column column = new Column("c", ColumnTypes.of(type, length, precision, scale, scale), "");
    BulkCopyBatch batch = new BulkCopyLoader().newBatch(new Part("t", List.of(column)));
    batch.add(new String[] {value});
    return batch;
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          id        | 18 | 0  | 0  | 001000000000001AAA      | NVARCHAR(18,0)         | String     | 001000000000001AAA
          nvarchar  | 80 | 0  | 0  | '日本 😀 '               | NVARCHAR(80,0)         | String     | '日本 😀 '
          nvarchar  | -1 | 0  | 0  | x                       | NVARCHAR(2147483647,0) | String     | x
          bit       | 1  | 1  | 0  | 1                       | BIT(0,0)               | Boolean    | true
          bigint    | 8  | 19 | 0  | 9223372036854775807     | BIGINT(0,0)            | Long       | 9223372036854775807
          decimal   | 17 | 38 | 16 | -0.00000015             | DECIMAL(38,16)         | BigDecimal | -0.0000001500000000
          decimal   | 9  | 18 | 2  | 1.5                     | DECIMAL(18,2)          | BigDecimal | 1.50
          date      | 3  | 10 | 0  | 1700-01-01              | DATE(0,0)              | Date       | 1700-01-01
          datetime2 | 7  | 23 | 3  | 2026-11-01T01:30:00.007 | TIMESTAMP(0,3)         | Timestamp  | 2026-11-01 01:30:00.007
          datetime2 | 8  | 27 | 7  | 4000-12-31T00:00:00.000 | TIMESTAMP(0,3)         | Timestamp  | 4000-12-31 00:00:00.0
          time      | 4  | 12 | 3  | 23:59:59.999            | TIME(0,3)              | Timestamp  | 1970-01-01 23:59:59.999
          """)
  void aValueGoesInTheTypeOfItsColumn(
      String type,
      int length,
      int precision,
      int scale,
      String value,
      String sentAs,
      String javaClass,
      String digits) {
    BulkCopyBatch batch = batchOf(type, length, precision, scale, value);
    BulkRows rows = new BulkRows(batch.part.columns(), batch.rows());

    assertThat(
            JDBCType.valueOf(rows.getColumnType(1))
                + "("
                + rows.getPrecision(1)
                + ","
                + rows.getScale(1)
                + ")")
        .isEqualTo(sentAs);
    assertThat(rows.next()).isTrue();
    Object sent = rows.getRowData()[0];
    assertThat(sent.getClass().getSimpleName()).isEqualTo(javaClass);
    assertThat(sent instanceof BigDecimal number ? number.toPlainString() : sent.toString())
        .isEqualTo(digits);
    assertThat(rows.next()).isFalse();
    assertThat(batch.rowsByInsert()).isEmpty();
  }

  /** The clocks of the tests' zone skip the first, and the old calendar skips the others. */
  @ParameterizedTest
  @CsvSource({
    "datetime2, 2026-03-08T02:30:00.000",
    "datetime2, 1582-10-10T10:00:00.000",
    "date, 1582-10-10"
  })
  void aTimeThatTheDriverWouldAlterGoesAsText(String type, String value) {
    assertThat(TimeZone.getDefault().getID()).as("set in pom.xml").isEqualTo("America/St_Johns");

    BulkCopyBatch batch = batchOf(type, 0, 0, 3, value);

    assertThat(batch.rows()).isEmpty();
    assertThat(batch.rowsByInsert()).containsExactly(new Object[] {value});
  }
}
