package io.sfmirror.database.postgresql;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.sfmirror.failure.Failure;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.postgresql.Driver;

class LibpqUrlTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql://localhost                             | localhost/                  | ''    | ''
          POSTGRES://ann@localhost:6432/crm                  | localhost:6432/crm          | ann   | ''
          postgres://ann:a%40%C3%A9+:b@[::1]:5433/crm        | [::1]:5433/crm              | ann   | a@é+:b
          postgres://a@b:c@d#e@localhost/crm                 | localhost/crm               | a@b   | c@d#e
          postgres://localhost/crm?user=ann&password=a%26b   | localhost/crm               | ann   | a&b
          postgres://localhost?sslmode=verify-full           | localhost/?sslmode=verify-full | '' | ''
          postgres://localhost/crm?channel_binding=require&options=-c%20a%3Db+c | localhost/crm?channelBinding=require&options=-c+a%3Db%2Bc | '' | ''
          postgres://localhost:1,[::1]:2/crm?target_session_attrs=read-write | localhost:1,[::1]:2/crm?targetServerType=primary | '' | ''
          """)
  void itBecomesAJdbcUrlAndALogin(String text, String address, String user, String password) {
    LibpqUrl url = LibpqUrl.parse(text);

    assertThat(url.jdbcUrl()).isEqualTo("jdbc:postgresql://" + address);
    assertThat(new Driver().acceptsURL(url.jdbcUrl())).isTrue();
    assertThat(url.user()).isEqualTo(user);
    assertThat(url.password().reveal()).isEqualTo(password);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgres://ann:12/hunter@localhost/crm       | an @ after
          postgres://ann:12?hunter=2@localhost/crm     | an @ after
          postgres://ann:hunter%zz@localhost/crm       | a % without
          postgres://ann:hunter/crm                    | needs a host
          postgres://ann:hunter@/crm?host=/tmp         | needs a host
          postgres://ann:hunter@::1/crm                | needs a host
          postgres://ann:hunter@localhost:70000/crm    | port above
          postgres://ann:hunter@localhost?requiressl=1 | does not know: requiressl
          postgres://localhost?password=a&hunter=2     | does not know
          postgres://localhost?password=a&hunter       | not name=value
          """)
  void aMistakeIsNamedWithoutThePassword(String text, String message) {
    assertThatThrownBy(() -> LibpqUrl.parse(text))
        .isInstanceOf(Failure.class)
        .hasMessageContaining(message)
        .hasMessageNotContaining("hunter");
  }
}
