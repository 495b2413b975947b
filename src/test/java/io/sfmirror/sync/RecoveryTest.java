package io.sfmirror.sync;

import static org.assertj.core.api.Assertions.assertThat;

import io.sfmirror.database.dialect.DatabaseFailure;
import io.sfmirror.failure.Failure;
import io.sfmirror.salesforce.api.IncompleteRead;
import io.sfmirror.salesforce.http.SalesforceFailure;
import java.sql.SQLException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RecoveryTest {
  private static Failure failure(String kind) {
    return switch (kind) {
      case "unknown field" ->
          SalesforceFailure.refused(400, "INVALID_FIELD", "No such column 'A' on entity 'B'");
      case "filter refused" ->
          SalesforceFailure.refused(400, "INVALID_FIELD", "field 'A' can not be filtered");
      case "filter demanded", "parents known" ->
          SalesforceFailure.refused(
              400, "MALFORMED_QUERY", "Implementation restriction: A requires a filter");
      case "outage" -> SalesforceFailure.refused(503, "SERVER_UNAVAILABLE", "Down");
      case "short read" -> IncompleteRead.tooFew("A query", 1, 2);
      case "mistake" -> Failure.usage("Wrong.", "Correct it.");
      default ->
          new DatabaseFailure(DatabaseFailure.Kind.valueOf(kind), new SQLException("refused"));
    };
  }

  @ParameterizedTest(name = "{0}, after {1}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          # failure      | earlier                        | read a window | then
          short read     |                                | true  | STAGE_INSTEAD
          short read     | STAGE_INSTEAD                  | true  | READ_AGAIN_LATER
          short read     | STAGE_INSTEAD READ_AGAIN_LATER | true  | GIVE_UP
          DUPLICATE      |                                | false | STAGE_INSTEAD
          DUPLICATE      | STAGE_INSTEAD                  | false | GIVE_UP
          CONNECTION     | RETRY_LATER                    | true  | RETRY_LATER
          CONFLICT       |                                | true  | RETRY_LATER
          ACCESS         |                                | true  | GIVE_UP
          OTHER          |                                | true  | GIVE_UP
          unknown field  | DESCRIBE_AGAIN                 | true  | DESCRIBE_AGAIN
          unknown field  | DESCRIBE_AGAIN DESCRIBE_AGAIN DESCRIBE_AGAIN DESCRIBE_AGAIN DESCRIBE_AGAIN | true | GIVE_UP
          filter refused |                                | true  | READ_WHOLE
          filter refused |                                | false | GIVE_UP
          filter demanded|                                | true  | READ_WHOLE
          filter demanded|                                | false | GIVE_UP
          parents known  |                                | true  | READ_BY_PARENTS
          outage         |                                | true  | GIVE_UP
          mistake        |                                | true  | GIVE_UP
          """)
  void whatFollowsAFailure(String kind, String earlier, boolean readWindow, Recovery expected) {
    List<Recovery> tried =
        earlier == null ? List.of() : Stream.of(earlier.split(" ")).map(Recovery::valueOf).toList();
    assertThat(Recovery.after(failure(kind), tried, readWindow, kind.equals("parents known")))
        .isEqualTo(expected);
  }
}
