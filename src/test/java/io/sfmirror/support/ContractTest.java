package io.sfmirror.support;

import io.sfmirror.support.TestDatabase.Kind;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Part of the contract suite: every test runs on every database, and on Trino with {@link OnTrino}.
 */
@ParameterizedClass(name = "{0}")
@MethodSource("databases")
public abstract class ContractTest extends ScenarioTest {
  @Parameter protected TestDatabase database;

  static Stream<TestDatabase> databases(TestInfo test) {
    OnTrino onTrino = test.getTestClass().orElseThrow().getAnnotation(OnTrino.class);
    return onTrino == null
        ? TestDatabases.all().stream()
        : Stream.concat(TestDatabases.all().stream(), TestDatabases.trinoIfAny())
            .distinct()
            .map(
                database ->
                    database.is(Kind.TRINO) && onTrino.byParquet()
                        ? database.byParquet()
                        : database);
  }

  protected boolean isTrino() {
    return database.is(Kind.TRINO);
  }

  @Override
  protected TestDatabase database() {
    return database;
  }
}
