package io.sfmirror.support;

import static io.sfmirror.support.Requests.every;
import static io.sfmirror.support.Requests.first;
import static io.sfmirror.support.Requests.nth;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.fail;
import static org.junit.jupiter.api.Named.named;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The other tests rely on a scenario to notice a fault that had no effect. */
class FaultsTest {
  private static final String NEVER_FIRED = "An injected fault never fired";

  @TempDir private Path folder;

  /** Plays a test: it sets a scenario up, and loads one row over SOAP. */
  private void play(Consumer<Scenario> setUp) throws IOException {
    try (Scenario s = new Scenario(TestDatabase.duckDb(), folder)) {
      s.insert(s.accounts(), 1);
      setUp.accept(s);
      s.sync("--create-missing", "--verbose");
    }
  }

  static Stream<Named<Consumer<Scenario>>> deadFaults() {
    return Stream.of(
        named("on", s -> s.on(nth(2, "token"), (request, normal) -> normal.get())),
        named("before", s -> s.before(first("queryMore"), () -> {})),
        named("refuse", s -> s.refuse(every("bulk.create"), "SERVER_UNAVAILABLE", "Down")),
        named("tamper", s -> s.tamper((request, normal) -> normal.get())),
        named("editReplies", s -> s.editReplies(text -> text.replace("Row 1", "Edited"))),
        named("whenLogged", s -> s.whenLogged("No such line", () -> {})));
  }

  static Stream<Named<Consumer<Scenario>>> liveFaults() {
    return Stream.of(
        named("before", s -> s.before(first("queryAll"), () -> {})),
        named("refuse", s -> s.refuse(first("queryAll"), "SERVER_UNAVAILABLE", "Down")),
        named("tamper", s -> s.tamper((request, normal) -> normal.get().header("Extra", "1"))),
        named("editReplies", s -> s.editReplies(text -> text.replace("Row 0", "Edited"))),
        named("whenLogged", s -> s.whenLogged("took the lock", () -> {})));
  }

  @ParameterizedTest
  @MethodSource("deadFaults")
  void aFaultThatNeverFiresFailsTheTest(Consumer<Scenario> fault) {
    assertThatThrownBy(() -> play(fault)).hasMessage(NEVER_FIRED);
  }

  @ParameterizedTest
  @MethodSource("liveFaults")
  void aFaultThatFiresDoesNot(Consumer<Scenario> fault) throws IOException {
    play(fault);
  }

  @Test
  void aFaultIsCheckedWhenItIsReplaced() throws IOException {
    play(
        s -> {
          s.refuse(every("queryAll"), "SERVER_UNAVAILABLE", "Down");
          assertThatThrownBy(s::endFault).hasMessage(NEVER_FIRED);
          s.whenLogged("No such line", () -> {});
          assertThatThrownBy(() -> s.whenLogged("took the lock", () -> {})).hasMessage(NEVER_FIRED);
        });
  }

  @Test
  void anAssertionInsideAFaultIsNotLostToARetry() {
    assertThatThrownBy(() -> play(s -> s.before(first("queryAll"), () -> fail("From inside"))))
        .hasRootCauseMessage("From inside");
  }

  @Test
  void theTestsOwnFailureComesFirst() {
    Throwable thrown =
        catchThrowable(
            () ->
                play(
                    s -> {
                      s.refuse(every("queryAll"), "SERVER_UNAVAILABLE", "Down");
                      fail("Its own");
                    }));
    assertThat(thrown).hasMessage("Its own");
    assertThat(thrown.getSuppressed())
        .extracting(Throwable::getMessage)
        .containsExactly(NEVER_FIRED);
  }
}
