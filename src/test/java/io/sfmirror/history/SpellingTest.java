package io.sfmirror.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.describe.ValueKind;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SpellingTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          BOOLEAN  | t                                  | true
          BOOLEAN  | 0                                  | false
          BOOLEAN  | maybe                              |
          DECIMAL  | 1500.5000                          | 1500.5
          DECIMAL  | 1.0E7                              | 10000000
          DECIMAL  | 1E999999999                        |
          INTEGER  | NaN                                |
          DATE     | 2026-05-01 00:00:00+00             | 2026-05-01
          DATETIME | 2026-05-01 10:00:00.123456 UTC     | 2026-05-01T10:00:00.123Z
          DATETIME | 2026-05-01 10:00:00.0000000 +02:00 | 2026-05-01T08:00:00.000Z
          DATETIME | 2026-05-01T10:00:00.000+0000       | 2026-05-01T10:00:00.000Z
          DATETIME | infinity                           |
          TIME     | 07:30:00                           | 07:30:00.000Z
          """)
  void aStoredValueGetsSalesforcesSpelling(ValueKind kind, String stored, String expected) {
    assertThat(StoredValues.inSalesforcesSpelling(kind, stored)).isEqualTo(expected);
  }

  @ParameterizedTest
  @ValueSource(strings = {"=A1", "+1 555", "-x", "@SUM(1)", "\tx", "\rx", " \n=1", "＝1"})
  void textThatBeginsLikeAFormulaStaysTextInASpreadsheet(String text) {
    assertThat(CsvFormat.SPREADSHEET.cell(ValueKind.TEXT, text)).isEqualTo("'" + text);
    assertThat(CsvFormat.DATA_LOADER.cell(ValueKind.TEXT, text)).isEqualTo(text);
  }
}
