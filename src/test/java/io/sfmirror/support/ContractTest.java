package io.sfmirror.support;

import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.sfmirror.support.TestDatabase.Kind;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.TestInfo;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Part of the contract suite, which every database must pass. A plain {@code mvn verify} runs it on
 * one, unless it {@link DependsOnSql}. Trino gets it only with {@link OnTrino}.
 */
@ParameterizedClass(name = "{0}")
@MethodSource("databases")
public abstract class ContractTest extends ScenarioTest {
  @Parameter protected TestDatabase database;

  static Stream<TestDatabase> databases(TestInfo test) {
    Class<?> type = test.getTestClass().orElseThrow();
    List<TestDatabase> others =
        type.isAnnotationPresent(DependsOnSql.class)
            ? TestDatabases.all()
            : TestDatabases.oneOrAll();
    OnTrino onTrino = type.getAnnotation(OnTrino.class);
    return onTrino == null
        ? others.stream()
        : Stream.concat(others.stream(), TestDatabases.trinoIfAny())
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

  /** For a test of what a run decides, whose statements other tests already send to Trino. */
  protected void skipOnTrino() {
    assumeFalse(isTrino(), "It would take Trino long, and try no other statement");
  }

  @Override
  protected TestDatabase database() {
    return database;
  }
}
