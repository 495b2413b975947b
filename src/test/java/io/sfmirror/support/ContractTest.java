package io.sfmirror.support;

import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.MethodSource;

/** Part of the contract suite: every test runs on every database. */
@ParameterizedClass(name = "{0}")
@MethodSource("io.sfmirror.support.TestDatabases#all")
public abstract class ContractTest extends ScenarioTest {
  @Parameter protected TestDatabase database;

  @Override
  protected TestDatabase database() {
    return database;
  }
}
