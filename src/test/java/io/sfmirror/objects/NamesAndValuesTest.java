package io.sfmirror.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.config.IdentifierCase;
import io.sfmirror.describe.ValueKind;
import io.sfmirror.rows.Ids;
import io.sfmirror.secret.HashKey;
import io.sfmirror.secret.Secret;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Spellings that reach the database, and so must never change. */
class NamesAndValuesTest {
  @ParameterizedTest
  @CsvSource({
    "Id, id",
    "StageName, stage_name",
    "Sales_Deal__c, sales_deal_c",
    "Product2Id, product_2_id",
    "SLAExpirationDate__c, sla_expiration_date_c",
    "SBQQ__QuoteLine__c, sbqq_quote_line_c",
    "PhotoURL, photo_url",
    "X2026_Q1__c, x_2026_q_1_c",
    "product_2, product_2",
    "_synced_at, _synced_at"
  })
  void snakeCase(String name, String expected) {
    assertThat(IdentifierCase.SNAKE.respell(name)).isEqualTo(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "TEXT, ' Ann@Example.com', ' Ann@Example.com'",
    "TEXT, 'a\u0001b\tc', 'ab\tc'",
    "DECIMAL, 1.5E3, 1500",
    "DECIMAL, 1500.000000, 1500",
    "DECIMAL, 1E999999999, 1E+999999999",
    "INTEGER, many, many",
    "BOOLEAN, 1, true",
    "BOOLEAN, FALSE, false",
    "DATETIME, 2026-03-04T09:00:00.120+0000, 2026-03-04T09:00:00.120Z",
    "DATETIME, 2026-03-04 09:00:00.12+00, 2026-03-04T09:00:00.120Z",
    "DATETIME, 2026-03-04 09:00:00, 2026-03-04T09:00:00.000Z",
    "TIME, 09:00:00, 09:00:00.000Z",
    "TIME, 09:00:00.000Z, 09:00:00.000Z"
  })
  void theTextThatIsHashed(ValueKind kind, String value, String expected) {
    assertThat(HashedText.of(kind, value)).isEqualTo(expected);
  }

  /** The second test case of RFC 4231. */
  @Test
  void theHashIsHmacSha256() {
    assertThat(new HashKey(new Secret("Jefe")).newHasher().apply("what do ya want for nothing?"))
        .isEqualTo("5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "001D000000IqhSL",
        "001D000000IqhSLIAZ",
        "001D000000IqhSLiaz",
        "001d000000iqhsliaz",
        "001D000000IQHSLIAZ"
      })
  void anIdIsKnownInAnyOfItsForms(String typed) {
    assertThat(Ids.parse(typed)).isEqualTo("001D000000IqhSLIAZ");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "001D000000IqhS",
        "001D000000IqhSLI",
        "001D000000IqhSLIAY",
        "001D000000Iqh'L",
        "001d000000iqhsl999"
      })
  void aNearMissIsRefused(String typed) {
    assertThatThrownBy(() -> Ids.parse(typed)).hasMessageContaining("is not an Id");
  }
}
