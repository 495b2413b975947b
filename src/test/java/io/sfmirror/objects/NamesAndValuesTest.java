package io.sfmirror.objects;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.config.IdentifierCase;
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
